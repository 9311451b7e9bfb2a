"""Files in and out, through the REST routes."""

import csv
import io

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.making import api_client


def send(project, content, text, **fields):
    file = SimpleUploadedFile("file.csv", text.encode() if isinstance(text, str) else text)
    address = f"/api/v1/projects/{project.pk}/{content}/"
    return api_client(project.owner).post(address, {"file": file, **fields})


def download(project, name, **query):
    reply = api_client(project.owner).get(f"/api/v1/projects/{project.pk}/export/{name}", query)
    assert reply.status_code == 200, reply.content
    return b"".join(reply.streaming_content)


def exported(project, name, **query):
    return list(csv.DictReader(io.StringIO(download(project, name, **query).decode(), newline="")))
