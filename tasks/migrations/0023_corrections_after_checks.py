from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tasks", "0022_makers_and_waits_for_fits"),
    ]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="after_check",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.RunSQL(
            "UPDATE tasks_revision SET after_check = TRUE WHERE NOT counts", migrations.RunSQL.noop
        ),
    ]
