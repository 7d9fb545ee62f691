from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0008_inbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="verdict",
            name="is_carried",
            field=models.BooleanField(default=False),
        ),
    ]
