from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="draft",
            name="roles",
            field=models.JSONField(blank=True, null=True),
        ),
    ]
