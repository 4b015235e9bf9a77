"""What the made-up shops sell, and where."""

from collections.abc import Mapping

import numpy as np

from seshat_engine.samples.cells import Text, pick
from seshat_engine.samples.rows import Ints

PAYMENTS = {"Card": 11, "Cash": 4, "Mobile pay": 4, "Gift card": 1}

STORES = ("Harbour Gate", "Mill Lane", "Orchard Park", "Old Tannery", "Kiln Square", "Ferry Point", "Beacon Hill")


class Catalogue:
    """Products by position, from prices in cents listed under their department and category."""

    def __init__(self, shelves: Mapping[tuple[str, str], Mapping[str, int]]) -> None:
        products = [(*shelf, name, cents) for shelf, prices in shelves.items() for name, cents in prices.items()]
        self._departments, self._categories, self._names, prices = zip(*products, strict=True)
        self.prices: Ints = np.array(prices)

    def __len__(self) -> int:
        return len(self._names)

    def names(self, products: Ints) -> Text:
        return pick(self._names, products)

    def categories(self, products: Ints) -> Text:
        return pick(self._categories, products)

    def departments(self, products: Ints) -> Text:
        return pick(self._departments, products)


GROCERIES = Catalogue(
    {
        ("Fresh", "Bakery"): {"Sourdough loaf": 425, "Seeded bagels": 310, "Rye crackers": 265, "Lemon tart": 690},
        ("Fresh", "Dairy"): {"Whole milk": 145, "Greek yoghurt": 230, "Aged cheddar": 575, "Salted butter": 340},
        ("Fresh", "Produce"): {"Vine tomatoes": 280, "Baby spinach": 195, "Blood oranges": 360, "Chestnuts": 450},
        ("Grocery", "Pantry"): {"Olive oil": 1150, "Basmati rice": 395, "Red lentils": 210, "Heather honey": 820},
        ("Grocery", "Drinks"): {"Coffee beans": 1275, "Mint tea": 330, "Apple juice": 290, "Ginger beer": 175},
        ("Home", "Cleaning"): {"Dish soap": 245, "Laundry powder": 935, "Cotton cloths": 480, "Glass spray": 315},
        ("Home", "Kitchen"): {"Iron skillet": 3400, "Bread knife": 2250, "Storage jar": 640, "Oak board": 1890},
    }
)
