from django.db import migrations, models
import django.db.models.deletion
import uuid


class Migration(migrations.Migration):

    dependencies = [
        ('clinic', '0001_appointments'),
    ]

    operations = [
        migrations.CreateModel(
            name='Prescription',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('drug', models.CharField(max_length=200)),
                ('refills_left', models.PositiveSmallIntegerField()),
                ('appointment', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to='clinic.appointment')),
            ],
        ),
        migrations.CreateModel(
            name='Refill',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('idempotency_key', models.CharField(max_length=200)),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('ordered', 'Ordered'), ('refused', 'Refused')], default='pending', max_length=16)),
                ('pharmacy_order', models.TextField(blank=True)),
                ('prescription', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to='clinic.prescription')),
            ],
        ),
        migrations.AddConstraint(
            model_name='refill',
            constraint=models.UniqueConstraint(fields=('prescription', 'idempotency_key'), name='one_refill_per_key'),
        ),
        migrations.AddConstraint(
            model_name='prescription',
            constraint=models.UniqueConstraint(fields=('appointment', 'drug'), name='one_prescription_per_drug'),
        ),
    ]
