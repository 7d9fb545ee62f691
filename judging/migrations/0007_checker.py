from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0006_inbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="is_for_statement",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="precisionsetup",
            name="approved_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="precisionsetup",
            name="drawn_books",
            field=models.ManyToManyField(blank=True, related_name="+", to="judging.book"),
        ),
        migrations.AddField(
            model_name="precisionsetup",
            name="is_scratch",
            field=models.BooleanField(default=False),
        ),
    ]
