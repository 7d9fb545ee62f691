import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_origins_and_makers"),
    ]

    operations = [
        migrations.CreateModel(
            name="UnsentMail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.EmailField(max_length=254)),
                (
                    "purpose",
                    models.CharField(
                        choices=[("confirm", "Confirm"), ("reset", "Reset")], max_length=10
                    ),
                ),
                ("subject", models.TextField()),
                ("body", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("mail_due_at", models.DateTimeField(blank=True, null=True)),
                ("mail_attempts", models.PositiveSmallIntegerField(default=0)),
            ],
        ),
    ]
