from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0005_checker"),
    ]

    operations = [
        migrations.AddField(
            model_name="benchmark",
            name="registration",
            field=models.CharField(
                choices=[("off", "Off"), ("offered", "Offered"), ("required", "Required")],
                default="off",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="registration_days",
            field=models.PositiveIntegerField(default=14),
        ),
    ]
