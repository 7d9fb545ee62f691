from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0009_inbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="benchmark",
            name="auto_release",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="flags_hold",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="has_teams",
            field=models.BooleanField(default=True),
        ),
    ]
