from ninja import Field
from ninja.pagination import LimitOffsetPagination


class Pagination(LimitOffsetPagination):
    class Input(LimitOffsetPagination.Input):
        offset: int = Field(0, ge=0, lt=2**63)  # PostgreSQL takes no more
