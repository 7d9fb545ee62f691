import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0008_graded"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="label",
            name="is_hand_picked",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sample",
            name="is_hand_picked",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sample",
            name="picked_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
    ]
