from tests.support.making import api_client, make_project, signed_in

ROWS = [
    {"text": "Mail ann@example.org or ring (202) 555-0143", "note": "bob@example.org"},
    {"text": "Paid by 4111 1111 1111 1111", "note": ""},
    {"text": "https://example.org/4111111111111111.png", "note": ""},
]


def draft():
    return make_project(items=ROWS, display=["text"], publish=False)


def is_warned(project):
    return (
        "a phone number or" in signed_in(project.owner).get(f"/projects/{project.pk}/publish/").text
    )


def test_findings_come_before_publishing_and_masking_clears_them():
    project = draft()
    client, url = signed_in(project.owner), f"/projects/{project.pk}/privacy/"
    assert is_warned(project)
    page = client.get(url).text
    assert "<mark>ann@example.org</mark>" in page
    assert "bob@" not in page  # workers are not shown that column

    client.post(url, {"categories": ["email", "phone", "card"]})
    assert [item.data["text"] for item in project.items.order_by("pk")] == [
        "Mail xxx@xxxxxxx.xxx or ring (000) 000-0000",
        "Paid by 0000 0000 0000 0000",
        ROWS[2]["text"],
    ]
    assert not is_warned(project)


def test_a_program_can_scan_and_mask_one_category():
    project = draft()
    client, url = api_client(project.owner), f"/api/v1/projects/{project.pk}/privacy/"
    assert client.get(url).json()["counts"] == {"email": 1, "phone": 1, "card": 1}
    masked = client.post(f"{url}mask/", {"categories": ["card"]}, "application/json")
    assert masked.json() == {"items": 1}
    assert client.get(url).json()["counts"] == {"email": 1, "phone": 1}
