from django.urls import path

from tasks.teams import api
from tasks.teams.pages import left_behind, log, members, ownership
from tasks.web.addresses import PROJECT

page_routes = [
    path(PROJECT + "team/", members.team, name="team"),
    path(PROJECT + "team/<int:member_id>/role/", members.change_role, name="change-role"),
    path(PROJECT + "team/<int:member_id>/remove/", members.remove, name="remove-member"),
    path(PROJECT + "team/leave/", members.leave, name="leave-team"),
    path(PROJECT + "team/left-behind/", left_behind.end, name="end-left-behind"),
    path(PROJECT + "team/annotate/", members.annotate, name="annotate"),
    path(PROJECT + "team/owner/", ownership.pass_on, name="pass-on"),
    path(PROJECT + "log/", log.log, name="project-log"),
]
api_routes = [
    path(PROJECT + "members/", api.MemberListView.as_view(), name="members"),
    path(PROJECT + "members/<int:member_id>/", api.MemberView.as_view(), name="member"),
    path(PROJECT + "members/leave/", api.LeaveView.as_view(), name="leave-team"),
    path(PROJECT + "owner/", api.PassOnView.as_view(), name="owner"),
    path(PROJECT + "log/", api.LogView.as_view(), name="project-log"),
]
