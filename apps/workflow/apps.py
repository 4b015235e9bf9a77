from django.apps import AppConfig


class WorkflowConfig(AppConfig):
    name = "apps.workflow"
    label = "workbench"  # released databases and backups know its tables and migrations by this name
