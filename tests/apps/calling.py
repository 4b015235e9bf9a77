"""Calls the API with a token."""

import json

from django.test import Client

from apps.accounts.tokens import create_token


def caller(person):
    return Client(headers={"Authorization": f"Bearer {create_token(person, name='test', actor=person)}"})


def send(client, method, path, body):
    return client.generic(method, f"/api/v1{path}", json.dumps(body), "application/json")
