import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tasks", "0021_what_uploads_replace"),
    ]

    operations = [
        migrations.AddField(
            model_name="delivery",
            name="after_fit",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="result",
            name="scored_at",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="token",
            name="made_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="made_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(
                condition=models.Q(("scored_at__isnull", False)),
                fields=["project", "scored_at"],
                name="unscored_results",
            ),
        ),
        # Until now nobody noted who made one, and it was most likely the owner.
        *(
            migrations.RunSQL(
                f"UPDATE {table} SET made_by_id = "
                "(SELECT owner_id FROM tasks_project WHERE tasks_project.id = project_id)",
                migrations.RunSQL.noop,
            )
            for table in ("tasks_token", "tasks_webhook")
        ),
    ]
