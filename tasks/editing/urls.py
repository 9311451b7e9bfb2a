from django.urls import path

from tasks.editing.api import items as items_api
from tasks.editing.pages import item, items
from tasks.web.addresses import PROJECT

ITEM = PROJECT + "items/<int:item_id>/"

page_routes = [
    path(PROJECT + "items/change/", items.change, name="change-items"),
    path(PROJECT + "items/undo/", items.undo, name="undo-withdrawal"),
    path(ITEM + "edit/", item.edit, name="edit-item"),
    path(ITEM + "gold/", item.gold, name="item-gold"),
    path(ITEM + "restore/", item.restore, name="restore-item"),
]

api_routes = [
    path(ITEM, items_api.ItemView.as_view(), name="item"),
    path(PROJECT + "items/withdraw/", items_api.WithdrawView.as_view(), name="withdraw-items"),
    path(PROJECT + "items/restore/", items_api.RestoreView.as_view(), name="restore-items"),
    path(PROJECT + "items/gold/", items_api.GoldView.as_view(), name="items-gold"),
]
