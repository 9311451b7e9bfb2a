"""What `results/` has reported, and webhooks with their deliveries."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import tasks.models.pipelines


class Migration(migrations.Migration):
    dependencies = [
        ("tasks", "0019_class_changes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "message_id",
                    models.CharField(default=tasks.models.pipelines.new_message_id, max_length=40),
                ),
                ("event", models.CharField(max_length=32)),
                ("body", models.TextField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("delivered", "Delivered"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("reply_status", models.PositiveSmallIntegerField(null=True)),
                ("outcome", models.CharField(blank=True, max_length=300)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("attempted_at", models.DateTimeField(null=True)),
                (
                    "next_attempt_at",
                    models.DateTimeField(default=django.utils.timezone.now, null=True),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                ("position", models.BigIntegerField()),
                ("label", models.TextField(null=True)),
                ("confidence", models.FloatField(null=True)),
                ("finished", models.BooleanField()),
                ("withdrawn", models.BooleanField()),
                ("outdated", models.BooleanField(db_default=False, default=False)),
                ("announce_at", models.BigIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="ResultBatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("last_position", models.BigIntegerField()),
                (
                    "stamp",
                    models.CharField(default=tasks.models.pipelines.new_stamp, max_length=12),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.CharField(max_length=2000)),
                ("events", models.JSONField()),
                (
                    "secret",
                    models.CharField(default=tasks.models.pipelines.new_secret, max_length=64),
                ),
                ("active", models.BooleanField(default=True)),
                ("project_state", models.CharField(blank=True, max_length=32)),
                ("look_after", models.DateTimeField(default=django.utils.timezone.now)),
                ("sending_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="reported",
            field=models.CharField(db_default="never", default="never", max_length=16),
        ),
        migrations.AddField(
            model_name="itemscore",
            name="reported_confidence",
            field=models.FloatField(db_default=-1, default=-1),
        ),
        migrations.AddField(
            model_name="itemscore",
            name="reported_label",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(
                    models.Q(("state", "pending"), _negated=True),
                    models.Q(
                        (
                            "reported",
                            models.Case(
                                models.When(state="withdrawn", then=models.Value("withdrawn")),
                                models.When(
                                    collected__gte=models.F("wanted"), then=models.Value("finished")
                                ),
                                default=models.Value("open"),
                            ),
                        ),
                        _negated=True,
                    ),
                ),
                fields=["project", "reported", "id"],
                name="unreported_items",
            ),
        ),
        migrations.AddIndex(
            model_name="itemscore",
            index=models.Index(
                condition=models.Q(
                    models.Q(("reported_confidence", models.F("confidence")), _negated=True),
                    models.Q(("reported_label", models.F("label")), _negated=True),
                    _connector="OR",
                ),
                fields=["project", "reported_confidence", "item"],
                name="unreported_scores",
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="results",
                to="tasks.project",
            ),
        ),
        migrations.AddField(
            model_name="resultbatch",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="result_batches",
                to="tasks.project",
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="webhooks",
                to="tasks.project",
            ),
        ),
        migrations.AddField(
            model_name="delivery",
            name="webhook",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="deliveries",
                to="tasks.webhook",
            ),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(fields=["project", "position"], name="results_in_order"),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(
                condition=models.Q(("outdated", True)),
                fields=["project", "outdated", "id"],
                name="outdated_results",
            ),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(
                condition=models.Q(("announce_at__isnull", False)),
                fields=["project", "announce_at", "position"],
                name="unannounced_results",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(
                fields=("project", "name"), name="one_result_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="resultbatch",
            constraint=models.UniqueConstraint(
                fields=("project", "last_position"), name="one_batch_a_position"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("status", "pending")),
                fields=["webhook", "next_attempt_at"],
                name="pending_deliveries",
            ),
        ),
    ]
