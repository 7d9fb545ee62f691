from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0002_corrections_and_takeovers"),
    ]

    operations = [
        migrations.AddField(
            model_name="draft",
            name="is_import",
            field=models.BooleanField(default=False),
        ),
    ]
