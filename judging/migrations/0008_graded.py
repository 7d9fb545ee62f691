from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0007_inbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="vote",
            name="failure_reason",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="vote",
            name="score",
            field=models.FloatField(blank=True, null=True),
        ),
    ]
