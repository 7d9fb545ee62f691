from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0006_study"),
    ]

    operations = [
        migrations.AddField(
            model_name="benchmark",
            name="max_score",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="pass_mark",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="scorer",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
    ]
