"""Who may do what. Every route needs a line here: a page by its name, the API by its path.

`world.py` says what each route is tried on. Where the answer depends on whose thing that is, a comment says so.
"""

from dataclasses import dataclass, field

ANALYST, GOVERNANCE, DATA_OWNER, ADMIN = {"analyst"}, {"governance"}, {"data_owner"}, {"admin"}
REVIEWER = GOVERNANCE | DATA_OWNER
TEAM = ANALYST | REVIEWER | ADMIN
PUBLIC = TEAM | {"stranger"}


@dataclass
class Access:
    """The roles that may use each method. A method that is left out must change nothing."""

    get: set | None = None
    post: set | None = None
    put: set | None = None
    sends: dict = field(default_factory=dict)  # nothing, if it can be helped: a refusal must come before a form's check
    in_person: bool = False  # no token may
    refusal: int = 403
    answers: int | None = None  # an error that is the right answer here, also for those who may


READ = Access(get=TEAM)


def form(roles, **more):
    return Access(get=roles, post=roles, **more)


def button(roles, **more):
    return Access(post=roles, **more)


def page_with_button(roles, **more):
    return Access(get=TEAM, post=roles, **more)


PAGES = {
    "healthz": Access(get=PUBLIC, answers=503),  # these tests have no worker
    "home": READ,
    "table": READ,
    "accounts:account": form(TEAM),
    "accounts:cancel_invitation": button(ADMIN),
    "accounts:details": form(TEAM),
    "accounts:forgotten": form(PUBLIC),
    "accounts:join": form(PUBLIC),
    "accounts:login": form(PUBLIC),
    "accounts:logout": button(PUBLIC),
    "accounts:password": form(TEAM),
    "accounts:people": form(ADMIN),
    "accounts:person": form(ADMIN),
    "accounts:person_details": form(ADMIN),
    "accounts:reset": form(PUBLIC),
    "accounts:reset_link": button(ADMIN),
    "accounts:revoke_token": button(ANALYST | ADMIN),  # the analyst's token
    "accounts:sso": Access(get=PUBLIC, answers=404),  # and no provider
    "accounts:sso_done": Access(get=PUBLIC, answers=404),
    "builds:accept": button(REVIEWER),
    "builds:bronze": button(ANALYST | GOVERNANCE),
    "builds:checkpoint": page_with_button(ANALYST),
    "builds:confirm": button(ANALYST),
    "builds:drafts": READ,
    "builds:explain": button(ANALYST | REVIEWER),
    "builds:incremental": page_with_button(ANALYST),
    "builds:look": button(ANALYST),
    "builds:new_test": form(ANALYST),
    "builds:overview": READ,
    "builds:propose": button(ANALYST),
    "builds:receipt": READ,
    "builds:receipts": READ,
    "builds:reconcile": button(ANALYST),
    "builds:reconciliation": READ,
    "builds:rehearsal": READ,
    "builds:rehearse": button(ANALYST),
    "builds:remove_test": button(ANALYST),
    "builds:rows": READ,
    "builds:run_tests": button(ANALYST),
    "builds:test": page_with_button(ANALYST),
    "builds:tests": READ,
    "exports:sql_zip": button(TEAM),
    "changes:answers": READ,
    "changes:check": button(ANALYST | REVIEWER),
    "changes:contract": page_with_button(ANALYST | REVIEWER),
    "changes:default": page_with_button(GOVERNANCE | ADMIN),
    "changes:defaults": READ,
    "changes:draft": button(ANALYST | REVIEWER),
    "changes:field": form(ANALYST | REVIEWER),
    "changes:import": button(ANALYST | REVIEWER),
    "changes:incidents": page_with_button(ANALYST | REVIEWER),
    "changes:issue": button(ANALYST | REVIEWER),
    "changes:json": READ,
    "changes:limits": button(ANALYST | REVIEWER),
    "changes:lineage": READ,
    "changes:markdown": READ,
    "changes:odcs": READ,
    "changes:openlineage": READ,
    "changes:overview": READ,
    "changes:packet": page_with_button(DATA_OWNER),  # who is its approver
    "changes:packets": READ,
    "changes:plan": button(ANALYST | REVIEWER),
    "changes:sign": button(DATA_OWNER),  # who owns the contract
    "changes:signatures": page_with_button(DATA_OWNER, sends={"does": "approve"}),  # who is the quality reviewer
    "changes:topic": page_with_button(REVIEWER),  # the authority card
    "dashboards:change_card": button(ANALYST | DATA_OWNER),
    "dashboards:csv": READ,
    "dashboards:delete": button(ANALYST | DATA_OWNER),
    "dashboards:discard": button(ANALYST | DATA_OWNER),
    "dashboards:draft": page_with_button(ANALYST | DATA_OWNER),
    "dashboards:draft_csv": READ,
    "dashboards:list": page_with_button(ANALYST | DATA_OWNER),
    "dashboards:make_overview": button(ANALYST | DATA_OWNER),
    "dashboards:publish": button(ANALYST | DATA_OWNER),
    "dashboards:show": READ,
    "dashboards:unpublish": button(ANALYST | DATA_OWNER),
    "home:audit": READ,
    "home:audit_export": READ,
    "home:inbox": READ,
    "home:mark_read": button(TEAM),
    "home:timeline": READ,
    "housekeeping:archive": button(ANALYST | ADMIN),
    "housekeeping:bring_back": button(ANALYST | ADMIN),
    "housekeeping:limited": Access(get=ADMIN),
    "housekeeping:people": form(ANALYST | ADMIN),  # the analyst's table
    "housekeeping:remove": form(ANALYST | GOVERNANCE | ADMIN),
    "housekeeping:table": READ,
    "about:table": READ,
    "exports:add": form(ADMIN),
    "exports:change": form(ADMIN),
    "exports:check": button(ANALYST | REVIEWER),
    "exports:key": READ,
    "exports:list": READ,
    "exports:overwrite": button(ANALYST),
    "exports:remove": button(ADMIN),
    "exports:resend": button(ANALYST | REVIEWER),
    "exports:start": button(ANALYST),
    "exports:table": READ,
    "exports:zip": button(TEAM),
    "feeds:accept": button(REVIEWER),
    "feeds:deliveries": READ,
    "feeds:expect": button(ANALYST | DATA_OWNER),
    "feeds:judge_again": button(ANALYST | REVIEWER),
    "feeds:rows": READ,
    "history:go_back": READ,
    "history:revisions": READ,
    "history:undo": button(ANALYST),
    "jobs:cancel": button(ANALYST | ADMIN),  # the analyst's job
    "jobs:progress": READ,
    "metrics:accept_tolerance": button(GOVERNANCE),  # the data owner made this comparison
    "metrics:ask": READ,
    "metrics:change": form(ANALYST | DATA_OWNER),  # the data owner's metric, which the analyst wants to change
    "metrics:confirm": button(DATA_OWNER),
    "metrics:definition": READ,
    "metrics:download": READ,
    "metrics:effect": READ,
    "metrics:list": READ,
    "metrics:new_measure": form(ANALYST),
    "metrics:new_metric": form(ANALYST),
    "metrics:new_segment": form(ANALYST),
    "metrics:purpose": page_with_button(ANALYST | DATA_OWNER),
    "metrics:purposes": page_with_button(ANALYST | DATA_OWNER),
    "metrics:put_first": button(ANALYST | DATA_OWNER),
    "metrics:reconcile": form(ANALYST | DATA_OWNER),
    "metrics:reconciliation": page_with_button(ANALYST | DATA_OWNER),
    "metrics:remove_purpose": button(ANALYST | DATA_OWNER),
    "metrics:repeat": button(ANALYST | DATA_OWNER),
    "metrics:take_offers": button(ANALYST),
    "metrics:try_again": button(TEAM),
    "metrics:turn_down": button(ANALYST | DATA_OWNER),
    "profile:column": page_with_button(GOVERNANCE),
    "profile:dependencies": READ,
    "profile:issues": READ,
    "profile:overview": READ,
    "profile:rows": page_with_button(GOVERNANCE),
    "questions:answer": button(DATA_OWNER, sends={"subject": "seen"}),  # the analyst's question to the data owner
    "questions:ask_again": button(ANALYST, sends={"reply": "It is right."}),
    "questions:assign": button(ANALYST | DATA_OWNER | ADMIN),
    "questions:comment": button(TEAM, sends={"text": "Noted."}),
    "questions:memo": READ,
    "questions:raise": button(TEAM),
    "questions:readings": form(TEAM),
    "questions:refer": button(ANALYST),
    "questions:take_back": button(ANALYST),
    "questions:withdraw": button(ANALYST),
    "renames:declare": page_with_button(ANALYST),
    "renames:undo": button(ANALYST),
    "reuse:apply": button(ANALYST),
    "reuse:default": READ,
    "reuse:download_map": READ,
    "reuse:download_sheet": READ,
    "reuse:import": button(ANALYST),
    "reuse:retire_default": button(ANALYST | ADMIN),
    "reuse:save_default": button(ANALYST),
    "reuse:sheet": button(ANALYST),
    "reuse:start": READ,
    "reuse:table": READ,
    "review:approve_sitting": button(REVIEWER),
    "review:hand_over": button(ANALYST | REVIEWER),
    "review:hand_over_sitting": button(ANALYST | REVIEWER),
    "review:page": READ,
    "review:policy": form(ADMIN),
    "review:reject_in_sitting": button(REVIEWER),
    "review:remark": button(ANALYST | REVIEWER),
    "review:revoke": button(REVIEWER),
    "review:round": READ,
    "review:sitting": READ,
    "review:submit": button(ANALYST),
    "review:together": page_with_button(ANALYST),
    "review:verdict": button(REVIEWER, sends={"verdict": "approve"}),  # it was sent to both
    "review:withdraw": button(ANALYST),
    "review:withdraw_sitting": button(ANALYST),
    "sets:add": form(ANALYST),
    "sets:add_from_schema": form(ANALYST),
    "sets:add_from_tables": form(ANALYST),
    "sets:ask": form(ANALYST),
    "sets:cancel": button(ANALYST | ADMIN),
    "sets:decide": button(ANALYST),
    "sets:discard": button(ANALYST, refusal=404),  # a file is its uploader's alone until it is confirmed
    "sets:file": form(ANALYST, refusal=404),
    "sets:files": form(ANALYST),
    "sets:grid": button(TEAM),  # its metric is there already
    "sets:new": form(ANALYST),
    "sets:new_from_schema": form(ANALYST),
    "sets:new_from_tables": form(ANALYST),
    "sets:open_questions": form(TEAM),  # each answer needs the role of its question
    "sets:page": READ,
    "sets:profile": button(ANALYST),
    "sets:relate": form(ANALYST),
    "sets:remove_question": button(ANALYST),
    "sets:rename": button(ANALYST),
    "sets:rows": READ,
    "sets:ruling": READ,
    "sets:search": button(ANALYST),
    "sets:split": button(ANALYST, refusal=404),
    "sets:table": page_with_button(ANALYST),
    "sets:take_out": button(ANALYST),
    "sets:work": READ,
    "sources:add": form(ANALYST),
    "sources:added_columns": button(ANALYST),
    "sources:browse": form(ANALYST),
    "sources:check": button(ADMIN),
    "sources:connection": form(ADMIN),
    "sources:destroy": form(GOVERNANCE),
    "sources:discard": button(ANALYST, refusal=404),  # an upload is its uploader's alone until it is confirmed
    "sources:effect": Access(get=ANALYST, refusal=404, answers=404),  # these files are for a new table
    "sources:limit": button(ADMIN),
    "sources:list": READ,
    "sources:pick": form(ANALYST),
    "sources:preview": form(ANALYST, refusal=404),
    "sources:profile_again": button(ANALYST),
    "sources:remove": button(ADMIN),
    "sources:replace": form(ANALYST),
    "sources:reread": button(ANALYST),
    "sources:scaffold": form(ANALYST),
    "sources:schedule": button(ANALYST),
    "sources:table": READ,
    "sources:take_back": form(ANALYST),
    "steps:ledger": READ,
    "steps:rows": READ,
    "steps:sample": READ,
    "steps:sidebar": READ,
    "steps:step": page_with_button(ANALYST),
    "steps:try_again": button(TEAM),
    "steps:unpivot_preview": button(ANALYST),
    "steps:value_table": READ,
}

_NOWHERE = {"name": "other", "url": ""}

API = {
    "": Access(get=PUBLIC, answers=404),
    "openapi.json": Access(get=PUBLIC),
    "connections": page_with_button(ADMIN, sends=_NOWHERE),
    "repositories": page_with_button(ADMIN, sends=_NOWHERE),
    "uploads": button(ANALYST),
    "uploads/<delivery_id>/confirm": button(ANALYST, in_person=True, sends={"id": "confirmed"}),
    "jobs/<job_id>": READ,
    "metrics/<metric_id>/values": READ,
    "tables": page_with_button(ANALYST, sends={"connection": "dw", "table": "bronze.other"}),
    "tables/<table_id>/archive": button(ANALYST | ADMIN, in_person=True),  # only as a review is waiting
    "tables/<table_id>/bring-back": button(ANALYST | ADMIN),
    "tables/<table_id>/build": READ,
    "tables/<table_id>/deliveries/<number>/take-back": button(ANALYST),
    "tables/<table_id>/deliveries": READ,
    "tables/<table_id>/exports": button(ANALYST, sends={"repository": "local"}),
    "tables/<table_id>/gate": READ,
    "tables/<table_id>/incremental": Access(get=TEAM, put=ANALYST, sends={"column": None}),
    "tables/<table_id>/map": Access(get=TEAM, put=ANALYST, sends={"revision": 1, "map": {}}),
    "tables/<table_id>/metrics": button(ANALYST, sends={"name": "Takings", "aggregation": "sum", "column": "total"}),
    "tables/<table_id>/people": Access(get=TEAM, put=ANALYST | ADMIN, sends={"people": []}),
    "tables/<table_id>/remove": button(ANALYST | GOVERNANCE | ADMIN),
    "tables/<table_id>/profile": page_with_button(ANALYST),
    "tables/<table_id>/questions": READ,
    "tables/<table_id>/questions/<question_id>/answer": button(DATA_OWNER, in_person=True, sends={"confirm": True}),
    "tables/<table_id>/questions/<question_id>/send-back": button(DATA_OWNER, in_person=True, sends={"reason": "No."}),
    "tables/<table_id>/reconciliations": button(ANALYST),
    "tables/<table_id>/rehearsals": button(ANALYST),
    "tables/<table_id>/renames": READ,
    "tables/<table_id>/renames/declare": button(ANALYST, in_person=True, sends={"renames": []}),
    "tables/<table_id>/renames/undo": button(ANALYST, in_person=True, sends={"id": 1}),
    "tables/<table_id>/review": button(REVIEWER, in_person=True, sends={"digest": "seen", "verdict": "approve"}),
    "tables/<table_id>/submit": button(ANALYST, in_person=True, sends={"digest": "seen", "reviewer": "nobody"}),
}
