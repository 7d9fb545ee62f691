from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0011_inbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="labelimport",
            name="from_repository",
            field=models.BooleanField(default=False),
        ),
    ]
