import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0005_statements"),
        ("review", "0002_corrections_and_takeovers"),
    ]

    operations = [
        migrations.AddField(
            model_name="appeal",
            name="shares_reason",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="appeal",
            name="statement",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="appeal",
                to="judging.statement",
            ),
        ),
        migrations.AddField(
            model_name="appeal",
            name="statement_ruling",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="judging.statementlabel",
            ),
        ),
        migrations.AlterField(
            model_name="appeal",
            name="verdict",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="appeal",
                to="judging.verdict",
            ),
        ),
    ]
