from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0010_graded"),
    ]

    operations = [
        migrations.AlterField(
            model_name="flag",
            name="kind",
            field=models.CharField(
                choices=[
                    ("duplicate", "Duplicate"),
                    ("gold_wording", "Gold Wording"),
                    ("canary", "Canary"),
                    ("addresses_judge", "Addresses Judge"),
                    ("names_itself", "Names Itself"),
                    ("reasoning", "Reasoning"),
                ],
                max_length=20,
            ),
        ),
    ]
