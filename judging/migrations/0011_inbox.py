from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0010_review"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="input_tokens",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="attempt",
            name="on_flex",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="output_tokens",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="attempt",
            name="sent_bytes",
            field=models.PositiveIntegerField(default=0),
        ),
    ]
