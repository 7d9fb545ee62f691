from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0005_inbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="benchmark",
            name="strata_descriptions",
            field=models.JSONField(blank=True, default=dict),
        ),
    ]
