import re
from decimal import Decimal

import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import tasks.models.projects


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                (
                    "first_name",
                    models.CharField(blank=True, max_length=150, verbose_name="first name"),
                ),
                (
                    "last_name",
                    models.CharField(blank=True, max_length=150, verbose_name="last name"),
                ),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email address"),
                ),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="date joined"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("admin", "Admin"),
                            ("requester", "Requester"),
                            ("worker", "Worker"),
                        ],
                        default="worker",
                        max_length=16,
                    ),
                ),
                ("display_name", models.CharField(blank=True, max_length=200)),
                (
                    "invited_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="invitees",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("invited_by", "display_name"), name="one_invitee_a_name"
                    )
                ],
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="KeptReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("key_digest", models.CharField(max_length=64, unique=True)),
                ("request_digest", models.CharField(max_length=64)),
                ("sealed", models.TextField(blank=True)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("holder", models.CharField(max_length=32)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="JobStatus",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("finished_at", models.DateTimeField()),
                ("seconds", models.FloatField()),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Qualification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="qualifications",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("name", models.CharField(max_length=100)),
            ],
            options={
                "ordering": ["name"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("owner", "name"), name="one_qualification_a_name"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "budget",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        max_digits=12,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "bonus",
                    models.DecimalField(
                        decimal_places=4,
                        default=Decimal("0"),
                        max_digits=10,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "wage_floor",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        max_digits=8,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "approve_within_hours",
                    models.PositiveSmallIntegerField(
                        default=72, validators=[django.core.validators.MaxValueValidator(504)]
                    ),
                ),
                (
                    "prolific_study",
                    models.CharField(
                        blank=True,
                        max_length=64,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[\\w-]{1,64}\\Z",
                                "Use only letters and digits.",
                                flags=re.RegexFlag["ASCII"],
                            )
                        ],
                    ),
                ),
                ("prolific_signed_only", models.BooleanField(default=False)),
                (
                    "prolific_hits",
                    models.PositiveSmallIntegerField(
                        default=1,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                    ),
                ),
                (
                    "prolific_reward",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("0"),
                        max_digits=8,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "prolific_finished_code",
                    models.CharField(
                        blank=True,
                        max_length=64,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[\\w-]{1,64}\\Z",
                                "Use only letters and digits.",
                                flags=re.RegexFlag["ASCII"],
                            )
                        ],
                    ),
                ),
                (
                    "prolific_screened_out_code",
                    models.CharField(
                        blank=True,
                        max_length=64,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[\\w-]{1,64}\\Z",
                                "Use only letters and digits.",
                                flags=re.RegexFlag["ASCII"],
                            )
                        ],
                    ),
                ),
                (
                    "prolific_no_work_code",
                    models.CharField(
                        blank=True,
                        max_length=64,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[\\w-]{1,64}\\Z",
                                "Use only letters and digits.",
                                flags=re.RegexFlag["ASCII"],
                            )
                        ],
                    ),
                ),
                ("stop_spammers", models.BooleanField(default=True)),
                (
                    "gold_rate",
                    models.FloatField(
                        default=0.1,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(0.5),
                        ],
                    ),
                ),
                (
                    "share_cap",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                ("answer_cap", models.PositiveIntegerField(blank=True, editable=False, null=True)),
                ("adaptive", models.BooleanField(default=False)),
                (
                    "target_confidence",
                    models.FloatField(
                        default=0.95,
                        validators=[
                            django.core.validators.MinValueValidator(0.5),
                            django.core.validators.MaxValueValidator(0.9999),
                        ],
                    ),
                ),
                (
                    "least_labels",
                    models.PositiveSmallIntegerField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "most_labels",
                    models.PositiveSmallIntegerField(
                        default=9,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "mean_labels",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "head_start_seconds",
                    models.PositiveIntegerField(
                        default=30,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(86400),
                        ],
                    ),
                ),
                (
                    "training_items",
                    models.PositiveSmallIntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(200),
                        ],
                    ),
                ),
                ("explanation_column", models.CharField(blank=True, max_length=500)),
                (
                    "test_items",
                    models.PositiveSmallIntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(200),
                        ],
                    ),
                ),
                (
                    "pass_mark",
                    models.FloatField(
                        default=0.8,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "test_tries",
                    models.PositiveSmallIntegerField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(20),
                        ],
                    ),
                ),
                (
                    "test_reward",
                    models.DecimalField(
                        decimal_places=4,
                        default=Decimal("0"),
                        max_digits=10,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                ("link_joins_a_day", models.PositiveIntegerField(default=500)),
                ("link_joins_an_address", models.PositiveIntegerField(default=30)),
                ("link_paid_tests", models.PositiveIntegerField(default=50)),
                (
                    "test_qualification",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tasks.qualification",
                    ),
                ),
                (
                    "earned_qualification",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tasks.qualification",
                    ),
                ),
                ("restricted", models.BooleanField(default=False, editable=False)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="projects",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("kind", models.CharField(max_length=32)),
                ("config", models.JSONField(blank=True, default=dict)),
                ("question", models.TextField(blank=True, max_length=2000)),
                ("instructions", models.TextField(blank=True, max_length=100000)),
                ("instructions_version", models.PositiveIntegerField(default=1)),
                ("consent", models.TextField(blank=True, max_length=100000)),
                ("keywords", models.CharField(blank=True, max_length=200)),
                ("columns", models.JSONField(blank=True, default=list)),
                ("display", models.JSONField(blank=True, default=list)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        max_length=16,
                    ),
                ),
                (
                    "access",
                    models.CharField(
                        choices=[
                            ("invited", "Only workers whom I invite"),
                            ("link", "Anyone with the project's link"),
                            ("listed", "Anyone with the link, and signed-in workers who browse"),
                        ],
                        default="link",
                        max_length=16,
                    ),
                ),
                (
                    "link_code",
                    models.CharField(
                        default=tasks.models.projects.new_link_code, max_length=32, unique=True
                    ),
                ),
                (
                    "labels_per_item",
                    models.PositiveSmallIntegerField(
                        default=3,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "items_per_hit",
                    models.PositiveSmallIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(200),
                        ],
                        verbose_name="items per HIT",
                    ),
                ),
                (
                    "reward",
                    models.DecimalField(
                        decimal_places=4,
                        default=Decimal("0"),
                        max_digits=10,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "currency",
                    models.CharField(
                        default="USD",
                        max_length=3,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Z]{3}\\Z", "Give a three-letter code, such as USD."
                            )
                        ],
                    ),
                ),
                (
                    "time_limit_seconds",
                    models.PositiveIntegerField(
                        default=1800,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(604800),
                        ],
                    ),
                ),
                ("model", models.CharField(default="auto", max_length=32)),
                ("keep_repeats", models.BooleanField(default=False)),
                ("simulated", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("published_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="tasks.project",
                    ),
                ),
                ("makes_project", models.BooleanField(default=False)),
                (
                    "content",
                    models.CharField(
                        choices=[
                            ("items", "Items"),
                            ("labels", "Labels"),
                            ("gold", "Gold"),
                            ("predictions", "Predictions"),
                        ],
                        max_length=16,
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("size", models.PositiveBigIntegerField()),
                ("options", models.JSONField(default=dict)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("preview", "Not imported yet"),
                            ("waiting", "Waiting"),
                            ("checking", "Checking"),
                            ("storing", "Storing"),
                            ("finishing", "Finishing"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="preview",
                        max_length=16,
                    ),
                ),
                ("percent", models.PositiveSmallIntegerField(default=0)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("run_after", models.DateTimeField(default=django.utils.timezone.now)),
                ("added", models.JSONField(default=dict)),
                ("notes", models.JSONField(default=list)),
                ("error", models.TextField(blank=True)),
                ("error_field", models.CharField(blank=True, max_length=100)),
                ("problems", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("status__in", ["done", "failed"]), _negated=True),
                        fields=["status"],
                        name="uploads_unfinished",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="tasks.project",
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                ("data", models.JSONField()),
                ("handle", models.BigIntegerField(default=tasks.models.projects.new_handle)),
                ("gold", models.JSONField(blank=True, null=True)),
                (
                    "upload",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tasks.upload",
                    ),
                ),
                ("wanted", models.PositiveSmallIntegerField()),
                ("taken", models.PositiveSmallIntegerField(default=0)),
                ("collected", models.PositiveSmallIntegerField(default=0)),
                ("urgency", models.FloatField(default=0)),
                ("urgent_since", models.DateTimeField(blank=True, null=True)),
                ("unresolved", models.BooleanField(db_default=False, default=False)),
                ("training", models.BooleanField(db_default=False, default=False)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("stale", models.BooleanField(default=False)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["project", "id"], name="items_in_order"),
                    models.Index(
                        condition=models.Q(("taken__lt", models.F("wanted"))),
                        fields=["project", "id"],
                        name="open_items",
                    ),
                    models.Index(
                        condition=models.Q(("taken__lt", models.F("wanted")), ("urgency__gt", 0)),
                        fields=["project", "-urgency", "id"],
                        name="urgent_items",
                    ),
                    models.Index(
                        condition=models.Q(("gold__isnull", False)),
                        fields=["project", "handle"],
                        name="gold_items",
                    ),
                    models.Index(
                        condition=models.Q(("stale", True)), fields=["project"], name="stale_items"
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("project", "name"), name="one_item_a_name"),
                    models.CheckConstraint(
                        condition=models.Q(("collected__lte", models.F("taken"))),
                        name="collected_is_taken",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="UploadChunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="tasks.upload",
                    ),
                ),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="PosteriorDraws",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tasks.project",
                    ),
                ),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "purpose",
                    models.CharField(
                        choices=[("api", "Api"), ("invitation", "Invitation")],
                        default="api",
                        max_length=16,
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="tasks.project",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="workers",
                        to="tasks.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="workers",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("invited", "Invited"),
                            ("link", "Open link"),
                            ("account", "Account"),
                            ("prolific", "Prolific"),
                            ("uploaded", "Uploaded"),
                            ("machine", "Machine"),
                            ("simulated", "Simulated"),
                        ],
                        max_length=16,
                    ),
                ),
                ("platform", models.CharField(blank=True, max_length=32)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("warned", "Warned"),
                            ("paused", "Paused"),
                            ("stopped", "Stopped"),
                        ],
                        default="active",
                        max_length=16,
                    ),
                ),
                ("status_reason", models.TextField(blank=True)),
                ("trusted", models.BooleanField(default=False)),
                ("overridden", models.BooleanField(default=False)),
                ("excluded", models.BooleanField(default=False)),
                ("trained", models.BooleanField(default=False)),
                ("passed_test", models.BooleanField(default=False)),
                ("tests_taken", models.PositiveSmallIntegerField(default=0)),
                ("n_gold", models.PositiveIntegerField(default=0)),
                ("joined_from", models.CharField(blank=True, max_length=64)),
                ("payout_email", models.EmailField(blank=True, max_length=254)),
                ("n_answers", models.PositiveIntegerField(default=0)),
                ("n_labels", models.PositiveBigIntegerField(default=0)),
                ("cursor", models.BigIntegerField(default=0)),
                ("joined_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("consented_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "name"), name="one_worker_a_name"),
                    models.UniqueConstraint(fields=("project", "user"), name="one_worker_a_user"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "pay_state",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("pending", "Pending"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                        ],
                        max_length=16,
                    ),
                ),
                ("earned", models.BigIntegerField(default=0)),
                ("approve_by", models.DateTimeField(blank=True, null=True)),
                ("approved_at", models.DateTimeField(blank=True, null=True)),
                ("bonus_offered", models.BigIntegerField(default=0)),
                ("bonus_open", models.BigIntegerField(default=0)),
                ("bonus_earned", models.BigIntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
                ("reading_seconds", models.FloatField(default=0)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="tasks.project",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="tasks.worker",
                    ),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=[("work", "Work"), ("training", "Training"), ("test", "Test")],
                        default="work",
                        max_length=16,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("submitted", "Submitted"),
                            ("returned", "Returned"),
                            ("expired", "Expired"),
                        ],
                        default="open",
                        max_length=16,
                    ),
                ),
                ("slots", models.JSONField()),
                ("drafts", models.JSONField(blank=True, default=dict)),
                ("n_answered", models.PositiveSmallIntegerField(default=0)),
                ("reward", models.DecimalField(decimal_places=4, max_digits=10)),
                ("instructions_version", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("expires_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("status", "open")),
                        fields=["expires_at"],
                        name="open_by_deadline",
                    ),
                    models.Index(
                        condition=models.Q(("pay_state", "pending")),
                        fields=["project"],
                        name="pending_hits",
                    ),
                    models.Index(
                        condition=models.Q(("bonus_open__gt", 0), ("pay_state", "approved")),
                        fields=["project"],
                        name="open_bonuses",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("status", "open")),
                        fields=("worker",),
                        name="one_open_assignment",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="tasks.project",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="tasks.item",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="tasks.worker",
                    ),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="tasks.assignment",
                    ),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("work", "Work"),
                            ("gold", "Gold"),
                            ("surplus", "Surplus"),
                            ("test", "Test"),
                            ("uploaded", "Uploaded"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tasks.upload",
                    ),
                ),
                ("repeat", models.PositiveIntegerField(default=0)),
                ("value", models.JSONField()),
                ("labels", models.JSONField()),
                ("routed", models.BooleanField(db_default=False, default=False)),
                ("counted", models.BooleanField(default=False)),
                ("rejected", models.BooleanField(default=False)),
                ("seconds", models.FloatField(blank=True, null=True)),
                ("instructions_version", models.PositiveIntegerField(blank=True, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("worker", "item", "repeat"), name="one_answer_an_item"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("repeat", 0), ("purpose", "uploaded"), _connector="OR"),
                        name="only_uploads_repeat",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Declined",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="declined",
                        to="tasks.worker",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="declined",
                        to="tasks.item",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("worker", "item"), name="declined_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="ProblemReport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="problem_reports",
                        to="tasks.project",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="problem_reports",
                        to="tasks.item",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="problem_reports",
                        to="tasks.worker",
                    ),
                ),
                ("text", models.TextField(max_length=2000)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("resolved_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("worker", "item"), name="reported_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="MediaFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="media",
                        to="tasks.project",
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                ("base_name", models.CharField(max_length=500)),
                ("digest", models.CharField(max_length=64)),
                ("size", models.PositiveBigIntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["project", "base_name"], name="media_by_base_name")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("project", "name"), name="one_file_a_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="Verification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "writing",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verification",
                        to="tasks.project",
                    ),
                ),
                (
                    "judging",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verifies",
                        to="tasks.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WrittenText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="texts",
                        to="tasks.project",
                    ),
                ),
                (
                    "answer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="texts",
                        to="tasks.answer",
                    ),
                ),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="written",
                        to="tasks.item",
                    ),
                ),
                ("field", models.TextField()),
                ("fingerprint", models.CharField(max_length=64)),
                ("pasted", models.PositiveIntegerField(default=0)),
                ("repeats_prompt", models.BooleanField(default=False)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["project", "fingerprint"], name="texts_by_fingerprint")
                ],
            },
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="audit_entries",
                        to="tasks.project",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("action", models.CharField(max_length=64)),
                ("detail", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="LedgerEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ledger",
                        to="tasks.project",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ledger",
                        to="tasks.worker",
                    ),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ledger",
                        to="tasks.assignment",
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("reward", "Reward"),
                            ("approval", "Approval"),
                            ("rejection", "Rejection"),
                            ("quality_bonus", "Quality Bonus"),
                            ("bonus", "Bonus from the requester"),
                            ("top_up", "Top-up to the hourly floor"),
                            ("study_reward", "Top-up to the study's reward"),
                            ("export", "Export"),
                            ("payment", "Payment"),
                            ("cancellation", "Cancellation"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("requester", "Requester"),
                            ("pending", "Pending"),
                            ("rejected", "Rejected"),
                            ("approved", "Approved"),
                            ("exported", "Exported"),
                            ("paid", "Paid"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "target",
                    models.CharField(
                        choices=[
                            ("requester", "Requester"),
                            ("pending", "Pending"),
                            ("rejected", "Rejected"),
                            ("approved", "Approved"),
                            ("exported", "Exported"),
                            ("paid", "Paid"),
                        ],
                        max_length=16,
                    ),
                ),
                ("micros", models.BigIntegerField()),
                ("note", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("assignment__isnull", True)),
                        fields=["project"],
                        name="entries_outside_hits",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("key",), name="one_entry_a_key"),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("micros__gt", 0),
                            models.Q(("source", models.F("target")), _negated=True),
                        ),
                        name="entries_move_money",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="BudgetUse",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tasks.project",
                    ),
                ),
                ("cap", models.BigIntegerField()),
                ("at_most", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Rejection",
            fields=[
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="rejection",
                        serialize=False,
                        to="tasks.assignment",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rejections",
                        to="tasks.project",
                    ),
                ),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("reason", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("appeal", models.TextField(blank=True)),
                ("appealed_at", models.DateTimeField(blank=True, null=True)),
                ("reply", models.TextField(blank=True)),
                ("answered_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="batches",
                        to="tasks.project",
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("csv", "Plain CSV"),
                            ("paypal", "PayPal Payouts"),
                            ("prolific", "Prolific"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("exported", "Exported"),
                            ("paid", "Paid"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="exported",
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="BatchLine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lines",
                        to="tasks.batch",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="batch_lines",
                        to="tasks.worker",
                    ),
                ),
                ("micros", models.BigIntegerField()),
                ("address", models.CharField(blank=True, max_length=254)),
                ("submission", models.CharField(blank=True, max_length=64)),
                ("by_approval", models.BigIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("batch", "worker"), name="one_line_each")
                ],
            },
        ),
        migrations.CreateModel(
            name="ProlificSubmission",
            fields=[
                (
                    "worker",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="prolific",
                        serialize=False,
                        to="tasks.worker",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="tasks.project",
                    ),
                ),
                ("participant", models.CharField(db_index=True, max_length=64)),
                ("study", models.CharField(max_length=64)),
                ("session", models.CharField(max_length=64)),
                ("signed", models.BooleanField()),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("finished", "Finished"),
                            ("screened_out", "Screened Out"),
                            ("no_work", "No Work"),
                            ("abandoned", "Abandoned"),
                        ],
                        max_length=16,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "participant"), name="one_visit_each"
                    ),
                    models.UniqueConstraint(
                        fields=("project", "session"), name="one_visit_a_session"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Standing",
            fields=[
                (
                    "worker",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="standing",
                        serialize=False,
                        to="tasks.worker",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="standings",
                        to="tasks.project",
                    ),
                ),
                ("verdict", models.CharField(max_length=16)),
                ("p_chance", models.FloatField()),
                ("information", models.FloatField()),
                ("wait", models.FloatField()),
                ("stop_proposed", models.BooleanField()),
                ("evidence", models.JSONField()),
                ("feedback", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="tasks.project",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="tasks.worker",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("warned", "Warned"),
                            ("cleared", "Warning lifted"),
                            ("proposed", "Stop proposed"),
                            ("stopped", "Stopped"),
                            ("excluded", "Stopped, labels left out"),
                            ("reinstated", "Kept at work"),
                            ("handed_back", "Left to the scores"),
                            ("paused", "Paused"),
                            ("resumed", "Resumed"),
                            ("trusted", "Trusted"),
                            ("untrusted", "No longer trusted"),
                            ("passed", "Passed the test"),
                            ("failed", "Failed the test"),
                            ("qualified", "Qualified"),
                            ("disqualified", "Qualification revoked"),
                            ("message", "Message"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("notice", models.TextField(blank=True)),
                ("evidence", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "qualification",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to="tasks.qualification",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="grants",
                        to="tasks.worker",
                    ),
                ),
                ("held", models.BooleanField(default=True)),
                ("by_hand", models.BooleanField(default=False)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("qualification", "user"), name="one_grant")
                ],
            },
        ),
        migrations.CreateModel(
            name="Requirement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="requirements",
                        to="tasks.project",
                    ),
                ),
                (
                    "qualification",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="requirements",
                        to="tasks.qualification",
                    ),
                ),
                ("bars", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "qualification"), name="required_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ListedName",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="listed",
                        to="tasks.project",
                    ),
                ),
                ("allowed", models.BooleanField()),
                ("name", models.CharField(max_length=200)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "allowed", "name"), name="listed_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="ruling",
                        serialize=False,
                        to="tasks.item",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rulings",
                        to="tasks.project",
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[("fixed", "Fixed"), ("ambiguous", "Ambiguous")], max_length=16
                    ),
                ),
                ("labels", models.JSONField(null=True)),
                ("note", models.TextField(blank=True)),
                ("example", models.TextField(blank=True)),
                ("replaced", models.JSONField()),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="SampledItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sample",
                        to="tasks.project",
                    ),
                ),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sampled",
                        to="tasks.item",
                    ),
                ),
                ("labels", models.JSONField(null=True)),
                ("labelled_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="InstructionVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="instruction_versions",
                        to="tasks.project",
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("question", models.TextField(blank=True)),
                ("instructions", models.TextField(blank=True)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "number"), name="one_version_a_number"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Analysis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="analyses",
                        to="tasks.project",
                    ),
                ),
                (
                    "subject",
                    models.CharField(
                        choices=[
                            ("evaluation", "Evaluation"),
                            ("audit", "Audit"),
                            ("versions", "Versions"),
                        ],
                        max_length=16,
                    ),
                ),
                ("options", models.JSONField()),
                ("first_file", models.BinaryField(null=True)),
                ("second_file", models.BinaryField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("result", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("finished_at", None)),
                        fields=["id"],
                        name="waiting_analyses",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="tasks.project",
                    ),
                ),
                (
                    "speed",
                    models.CharField(
                        choices=[("refit", "Refit"), ("gibbs", "Gibbs")], max_length=16
                    ),
                ),
                ("model", models.CharField(max_length=32)),
                ("n_labels", models.PositiveBigIntegerField()),
                ("classes", models.JSONField(default=list)),
                ("summary", models.JSONField(default=dict)),
                ("seconds", models.FloatField()),
                ("finished_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ScoreState",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="scoring",
                        serialize=False,
                        to="tasks.project",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tasks.run",
                    ),
                ),
                (
                    "gibbs_run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tasks.run",
                    ),
                ),
                ("changes", models.PositiveBigIntegerField(default=0)),
                ("fitted_changes", models.PositiveBigIntegerField(default=0)),
                ("sampled_changes", models.PositiveBigIntegerField(default=0)),
                ("refit_after", models.DateTimeField(default=django.utils.timezone.now)),
                ("sample_after", models.DateTimeField(default=django.utils.timezone.now)),
                ("sample_requested", models.BooleanField(default=False)),
                ("parameters", models.BinaryField(null=True)),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="ItemScore",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="score",
                        serialize=False,
                        to="tasks.item",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="item_scores",
                        to="tasks.project",
                    ),
                ),
                ("label", models.TextField()),
                ("confidence", models.FloatField()),
                ("n_labels", models.PositiveIntegerField()),
                ("difficulty", models.FloatField(null=True)),
                ("units", models.JSONField()),
                ("details", models.JSONField(default=dict)),
                ("revision", models.PositiveIntegerField()),
                ("fingerprint", models.BigIntegerField()),
                ("ruled", models.BooleanField(db_default=False, default=False)),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["project", "confidence", "item"], name="scores_by_confidence"
                    ),
                    models.Index(
                        condition=models.Q(("difficulty__isnull", False)),
                        fields=["project", "difficulty", "item"],
                        name="scores_by_difficulty",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="WorkerScore",
            fields=[
                (
                    "worker",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="score",
                        serialize=False,
                        to="tasks.worker",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="worker_scores",
                        to="tasks.project",
                    ),
                ),
                ("n_labels", models.PositiveBigIntegerField()),
                ("accuracy", models.FloatField()),
                ("accuracy_low", models.FloatField()),
                ("accuracy_high", models.FloatField()),
                ("sensitivity", models.FloatField(null=True)),
                ("sensitivity_low", models.FloatField(null=True)),
                ("sensitivity_high", models.FloatField(null=True)),
                ("specificity", models.FloatField(null=True)),
                ("specificity_low", models.FloatField(null=True)),
                ("specificity_high", models.FloatField(null=True)),
                ("p_spammer", models.FloatField()),
                ("confusion", models.JSONField(null=True)),
                ("seconds", models.FloatField(null=True)),
                ("details", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="ModelComparison",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="model_comparison",
                        serialize=False,
                        to="tasks.project",
                    ),
                ),
                ("requested", models.BooleanField(default=True)),
                ("ranking", models.JSONField(default=list)),
                ("error", models.TextField(blank=True)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
        ),
    ]
