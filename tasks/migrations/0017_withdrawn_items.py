from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tasks", "0016_revisions_and_notes"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="item",
            name="one_item_a_name",
        ),
        migrations.AddField(
            model_name="item",
            name="withdrawn_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="item",
            name="state",
            field=models.CharField(
                choices=[
                    ("pending", "Pending"),
                    ("no_content", "No Content"),
                    ("active", "Active"),
                    ("withdrawn", "Withdrawn"),
                ],
                db_default="active",
                default="active",
                max_length=16,
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("state", "withdrawn")),
                fields=["project", "name"],
                name="withdrawn_items",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "withdrawn"), _negated=True),
                fields=("project", "name"),
                name="one_item_a_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("state", "withdrawn"), _negated=True), ("wanted", 0), _connector="OR"
                ),
                name="withdrawn_wants_none",
            ),
        ),
    ]
