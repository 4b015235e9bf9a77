import pytest
from stdnum import luhn

from seshat_engine.profile.measure import scaffold_profile
from tests.seshat_engine.profile.tables import column_of, profile_of

NAMES = {
    "personal": "Customer Name,patient,first_name,EMAIL,Kundenname,Telefonnummer,fecha_nacimiento,prénom,اسم العميل,"
    "客户姓名,Телефон,ship_address,employee_ssn,contactName,customer_contact_number,cardholder_name",
    "pseudonymous": "customer_id,CUSTOMERID,Kundennummer,cust_no,código_cliente,رقم العميل,loyalty_number",
    "staff": "cashier_name,employee_id,Mitarbeiter,sales_rep,staff_email",
    "company": "supplier_name,vendor,store_phone,Lieferant,customer_company_name",
    "none": "product_name,MonthName,store_name,email_opt_in,customer_type,customer_city,Customer Segment,hotel,"
    "mobile_sales,invoice_no,phone_model,sales_per_employee,customer_order_no,user_agent,customer_count",
}


@pytest.mark.parametrize("expected", NAMES)
def test_a_name_alone_gives_a_proposal_and_its_reason(expected):
    names = NAMES[expected].split(",")
    profile = scaffold_profile("sales", names)
    assert {column.name: column.pii for column in profile.columns} == dict.fromkeys(names, expected)
    assert all(bool(column.pii_reason) == (expected != "none") for column in profile.columns)
    assert not profile.is_measured


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (["left at door"] * 300 + ["write to a@example.com"], "e-mail"),
        (["+44 20 7946 0958", "+1 202 555 0143"], "phone"),
        (["(202) 555-0143", "(202) 555-0177"], "phone"),
        (["202-555-0143", "202.555.0177"], "phone"),
        (["020 7946 0958", "07700 900123", "01 99 00 12 34"], "phone"),
        (["4111 1111 1111 1111", "5555555555554444"], "card"),
        (["GB82 WEST 1234 5698 7654 32"], "IBAN"),
        (["192.0.2.1", "198.51.100.7"], "IP"),
    ],
)
def test_values_give_a_column_away_whatever_its_name(values, reason):
    column = column_of("col7", values)
    assert (column.pii, column.proposed_type) == ("personal", "text")
    assert reason in column.pii_reason


@pytest.mark.parametrize(
    "values",
    [
        ["750-67-8428", "226-31-3081"],
        [
            number + str((int(luhn.calc_check_digit(number)) + 1) % 10)
            for number in ("411111111111111", "555555555555444")
        ],
        ["2 @ 4.50", "3 @ 1.20"],
        [f"{number:012}" for number in range(1, 50)],
    ],
)
def test_a_shape_without_its_checksum_is_not_personal(values):
    assert column_of("ref", values).pii == "none"


def test_a_column_called_customer_is_judged_by_what_it_holds():
    assert column_of("Customer", ["C001", "C002"]).pii == "pseudonymous"
    assert column_of("Customer", ["Ada Example", "Bo Sample"]).pii == "personal"


def test_a_bare_name_is_a_persons_only_beside_personal_data():
    assert scaffold_profile("people", ["Name", "Email"]).columns[0].pii == "personal"
    assert scaffold_profile("products", ["Name", "Price"]).columns[0].pii == "none"


def test_a_copy_of_a_personal_column_is_masked_too():
    names = ["Ada Example", "Bo Sample"]
    profile = profile_of({"x": names, "customer_name": names, "y": names, "z": ["tea", "jam"]})
    assert profile.by_name["y"].values
    shown = profile.with_values(profile.values(), profile.sensitive_columns)
    assert "Ada" not in shown.model_dump_json()
    assert [name for name, column in shown.by_name.items() if column.values] == ["z"]


@pytest.mark.parametrize(
    ("name", "written", "pii"),
    [
        ("Patientenname", ["a", "b"], "personal"),
        ("Lieferadresse", ["a", "b"], "personal"),
        ("Sold To Name", ["a", "b"], "personal"),
        ("Ship To", ["Ada Example", "Bo Sample"], "personal"),
        ("Ship To City", ["Leeds", "York"], "none"),
        ("store_line", ["202-555-0143", "202-555-0177"], "company"),
        ("Customer", ["1001", "1002"], "pseudonymous"),
        ("Sales Person", ["a", "b"], "staff"),
        ("Created By", ["a", "b"], "staff"),
        ("notes", ["late", "fine", "call +44 7911 123456 first"], "personal"),
        ("notes", ["late", "fine", "refund to DE89 3704 0044 0532 0130 00 please"], "personal"),
        ("tender", ["cash", "voucher", "4111 1111 1111 1111"], "personal"),
        ("notes", ["late", "fine", "parcel 4111111111111112", "barcode 4006381333931"], "none"),
        ("origin", ["2001:db8::1", "2001:db8::ff00:42:8329"], "personal"),
    ],
)
def test_people_are_found_in_joined_words_and_inside_notes(name, written, pii):
    assert column_of(name, written).pii == pii
