from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0004_inbox"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Submission"), (1, "Background"), (2, "Second Opinion")], default=0
            ),
        ),
    ]
