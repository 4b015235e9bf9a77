"""API schemas that several apps share."""

from uuid import UUID

from ninja import Schema


class Started(Schema):
    id: str
    job: UUID


class Named(Schema):
    name: str
