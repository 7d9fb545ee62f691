from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0002_spending_limits"),
    ]

    operations = [
        migrations.AddField(
            model_name="judge",
            name="stop_after_agreeing",
            field=models.PositiveSmallIntegerField(default=0),
        ),
    ]
