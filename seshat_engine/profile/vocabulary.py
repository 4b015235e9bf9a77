"""The words that the profiler knows, in English, German, French, Spanish, Portuguese, Italian, Dutch, Polish, Turkish,
Russian, Arabic, Chinese and Japanese. Words for column names are written in lower case, without accents."""

import unicodedata

from seshat_engine.values.numbers import CURRENCY_WORDS


def fold(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter)).replace("ı", "i")


def _words(text: str) -> frozenset[str]:
    return frozenset(fold(text).split())


# Values

PLACEHOLDERS = frozenset(
    {"n/a", "na", "n.a.", "n.a", "n/d", "k.a.", "null", "(null)", "<null>", "[null]", "\\n", "nil", "none", "(none)"}
    | {"nan", "nat", "<na>", "inf", "-inf", "infinity", "-infinity", "undefined", "unknown", "(unknown)", "error"}
    | {"missing", "(blank)", "(empty)", "tbd", "not available", "not applicable", "not specified", "no data"}
    | {"-", "--", "---", "–", "—", "?", "??", "???", ".", "0000-00-00", "0000-00-00 00:00:00", "00.00.0000"}
    | {"#n/a", "#value!", "#ref!", "#div/0!", "#name?", "#num!", "#null!", "#nv", "#wert!"}
    | {"#bezug!", "#valeur!", "#¡valor!", "#n/d", "k. a.", "n.v.", "n. v.", "n.d.", "s/o", "s/d", "(leer)", "(vide)"}
    | {"keine angabe", "non renseigné", "sin datos", "(en blanco)", "(not set)", "not provided", "not assigned"}
    | {"unbekannt", "inconnu", "desconocido", "desconhecido", "sconosciuto", "onbekend", "غير معروف", "未知", "不明"}
)
# Placeholders in one spelling, first names in another.
SHORT_NAMES = frozenset({"Na", "Nan", "Nat"})
SHORT_NAMES_OR_WORDS = frozenset({"Nil", "NIL", "NAN", "NAT"})  # names only where the column's name says so
YES = frozenset({"true", "t", "yes", "y", "ja", "wahr", "oui", "vrai", "sí", "si", "sim", "да", "نعم", "是"})
NO = frozenset({"false", "f", "no", "n", "nein", "nee", "falsch", "non", "faux", "não", "nao", "нет", "لا", "否"})
CURRENCIES = _words(CURRENCY_WORDS)
RETURN = _words(
    "return returns returned refund refunds refunded cancel cancelled canceled cancellation void voided reversal rma"
    " chargeback creditnote creditmemo salesreturn retoure rückgabe gutschrift storno retour avoir remboursement"
    " devolución devolução reembolso estorno reso rimborso zwrot iade возврат مرتجع مرتجعات إرجاع استرجاع"
    " 退货 退款 返品"
)

# What a column is for

CODE = _words(
    "id ids code cd key no nr nbr num number ref reference sku uuid guid pk fk sk serial nummer kennung numero codigo"
    " cod codice identifiant kod kodu номер код артикул رقم كود رمز معرف 编号 编码 代码 单号 番号 コード"
)
BARCODE = _words("barcode ean gtin upc isbn asin plu imei штрихкод باركود 条码")
POSTAL = _words("zip zipcode postal postcode postalcode plz postleitzahl cep pincode индекс البريدي 邮编 郵便")
DOCUMENT = _words(
    "invoice order transaction txn trx receipt ticket sale bill billing document doc basket rechnung beleg bestell"
    " auftrag bon facture commande factura pedido fatura fattura ordine заказ заказа чек чека فاتورة طلب 订单 发票 注文"
)
# As the whole name of a column of integers, each of these means an id, not a count.
NUMBERED = _words(
    "store shop branch outlet warehouse dept department item product article material order invoice receipt transaction"
    " account register till terminal customer client patient member supplier vendor employee cashier costcenter"
    " costcentre profitcenter profitcentre salesorg salesorder purchaseorder filiale abteilung artikel beleg rechnung"
    " auftrag konto kostenstelle kasse kunde lieferant magasin facture commande produit tienda sucursal factura pedido"
    " producto cliente loja"
)
# At the end of a name, each of these makes it a category: a price band is no price, and a time zone no time.
CATEGORY = _words("band bracket range zone type kind class group tier category channel method status segment region")
LINE = _words("line ln position pos seq sequence zeile ligne linea linha riga строка سطر 行号")
ROW = _words(
    "row rows rownum rowid rowno index idx counter sr sl sno srno slno lfd lfdnr laufende zeilen zeile fila rij"
    " rad rivi wiersz lp sira satir п пп строки 序号 連番 م مسلسل"
)
GOODS = _words("product item stock article artikel material sku")
MONEY = _words(
    "amount amt total subtotal price cost cogs revenue sales spent spend tax vat gst discount profit margin income net"
    " taxes discounts fees costs turnover gmv"
    " gross fee freight paid charge value balance salary refund tip usd eur gbp betrag preis umsatz summe kosten rabatt"
    " steuer mwst netto brutto montant prix remise tva importe precio monto descuento iva valor preco desconto prezzo"
    " importo totale sconto bedrag prijs kwota cena tutar fiyat сумма цена стоимость скидка سعر مبلغ إجمالي قيمة خصم"
    " ضريبة صافي 金额 价格 单价 金額 単価"
)
# Only as a whole name, and over numbers with cents.
MONEY_ALONE = _words(
    "shipping postage payment sale versand fracht porto envio frete spedizione verzending kargo доставка شحن 运费 送料"
)
PRICE = _words("pvp price preis prix precio preco prezzo prijs cena fiyat цена سعر 价格 单价 単価")
SIDE_AMOUNT = _words(
    "tax taxes vat gst discount discounts profit margin fee fees freight shipping cost costs cogs balance rabatt steuer"
    " mwst remise tva descuento iva"
)
# What something has, and is not charged: it repeats on its rows whichever entity it belongs to.
LEVEL = _words("balance limit instock onhand onorder inventory lifetime saldo solde bestand lagerbestand остаток")
SHIPPING = _words(
    "shipping postage delivery carriage versand fracht porto port envio frete spedizione verzending dostawa kargo"
    " доставка شحن 运费 送料"
)
COUNTED = _words("orders transactions invoices receipts customers visits lines")
QUANTITY = _words(
    "qty quantity quantities units count cnt pieces pcs items weight volume menge anzahl stück quantite cantidad"
    " qte uds unidades quantidade qtd quantita aantal ilość adet miktar количество كمية عدد 数量"
)
RATE = _words("rate pct percent percentage ratio share avg average mean rating score prozent satz taux tasa نسبة 率")
CALENDAR = _words("year month week day quarter hour weekday jahr monat annee mois ano mes год месяц سنة شهر")
DATE = _words("date dt day time timestamp datetime datum fecha data tarih дата تاريخ 日期 日付")
# These name a moment too, but are too loose to say anything of a column that holds no count of seconds or days.
MOMENT = _words(
    "created updated modified timestamp epoch unixtime ts datetime lastlogin lastseen expires expiry"
    " zeitstempel zeitpunkt erstellt geändert horodatage"
    " créé creado actualizado criado creato tijdstip aangemaakt utworzono создан создано создания 时间戳 创建 日時 作成"
)
TIME = _words("time zeit uhrzeit heure hora ora tijd czas zaman saat время وقت 时间 時間 時刻")  # or a duration
MONTH = _words(
    "month period monat periode mois mes periodo mese maand miesiąc okres ay dönem месяц период شهر 月份 年月"
)
NO_MONTH = _words("week wk kw woche semaine semana settimana quarter qtr quartal trimestre semester version")
LATER_DATE = _words(
    "ship shipped shipping delivery delivered due required expiry expires updated modified changed deleted end valid"
)
FULFILLED = _words(
    "ship shipped shipping dispatch dispatched delivery delivered received paid versand lieferung liefer lieferdatum"
    " livraison expedition envio entrega consegna spedizione levering dostawy teslim доставки 发货 出荷"
)
CHANGED = _words(
    "changed change updated update modified modstamp edited lastmodified commit cdc synced geandert anderung modifie"
    " modification maj modificado modificacion actualizado actualizacion atualizado modificato gewijzigd изменения"
    " обновления 更新 修改"
)
EVENT = _words("event change message log audit history cdc batch seq sequence ereignis evento evenement")
VERSION = _words("version revision rowversion lsn scn")
OPERATION = _words("op operation optype opcode operationtype changetype changeoperation cdcop cdcoperation action dml")
DELETED = _words("deleted delete del removed geloscht supprime eliminado excluido eliminato verwijderd удален 删除")
LOADER = _words("etl elt dw dwh airbyte fivetran sdc dlt ingest ingested ingestion loaded extracted synced unnamed")
LOADER_PHRASES = _words(
    "sourcefile srcfile filename sourcefilename loaddate loadts loadtime loadtimestamp loadid batchid rowhash"
    " importedat importdate sourcerow sourcesheet"
)
NAME = _words(
    "name names nm description desc descr title label bezeichnung nom libelle nombre descripcion nome descricao naam"
    " nazwa adi имя название наименование اسم وصف 名称 名前 名"
)

# Whom a column is about

CUSTOMER = _words(
    "customer cust client patient member buyer shopper guest subscriber user person recipient contact cardholder holder"
    " consumer passenger student loyalty kunde kunden käufer cliente paciente comprador klant klient müşteri hasta"
    " patienten payer consignee shipto billto soldto deliverto"
    " клиент клиента покупатель покупателя пациент пациента عميل زبون مريض 客户 顾客 患者 会员 顧客"
)
STAFF = _words(
    "staff employee emp cashier clerk salesperson salesman rep agent manager operator associate pharmacist doctor"
    " driver waiter mitarbeiter kassierer verkäufer employe vendeur caissier empleado vendedor cajero funcionario"
    " prescriber physician nurse createdby modifiedby updatedby enteredby approvedby servedby soldby"
    " medewerker pracownik personel сотрудник сотрудника кассир продавец موظف كاشير بائع صيدلي 员工 收银员 担当者"
)
COMPANY = _words(
    "supplier vendor company manufacturer carrier shipper distributor merchant organization organisation business"
    " lieferant hersteller firma fournisseur societe entreprise proveedor empresa fornecedor fornitore azienda"
    " leverancier поставщик поставщика компания مورد شركة 供应商 公司 会社"
)
PREMISES = _words(
    "store shop branch warehouse site outlet office filiale magasin tienda sucursal loja магазин فرع 门店"
)
PARTY = CUSTOMER | STAFF | COMPANY | PREMISES

# Kinds of personal data

PERSON_NAME = _words(
    "firstname lastname fullname surname forename givenname familyname middlename maidenname fname lname username"
    " soldtoname deliveryname ownername nextofkin"
    " shipname shiptoname billtoname billingname shippingname vorname nachname prenom apellido apellidos sobrenome"
    " cognome voornaam achternaam imię nazwisko soyad soyadi фамилия отчество фио 姓名 氏名"
)
BARE_NAME = _words("name nom nombre nome naam имя اسم 名前")
EMAIL = _words("email mail courriel correo eposta почта الإلكتروني 邮箱 メール")
PHONE = _words(
    "phone telephone tel mobile cellphone fax contactnumber contactno whatsapp msisdn telefon handy portable"
    " telefono movil celular telefone cellulare telefoon телефон هاتف جوال موبايل تليفون 电话 手机 電話"
)
ADDRESS = _words(
    "address addr street adresse anschrift straße rue direccion domicilio calle endereco indirizzo adres straat адрес"
    " عنوان 地址 住所"
)
BIRTH = _words(
    "dob birth birthday birthdate born geburtsdatum geburtstag naissance nacimiento nascimento nascita geboortedatum"
    " geburtsort urodzenia doğum рождения ميلاد 出生 生日 生年月日"
)
OFFICIAL_ID = _words(
    "ssn socialsecurity nationalid passport nino nhs driverslicense driverlicense dni nie cpf curp pesel bsn aadhaar"
    " codicefiscale steuerid reisepass passeport pasaporte kimlik паспорт снилс القومي هوية جواز 身份证 iban"
    " cardnumber cardno cardnum ccnum ccnumber bankaccount kontonummer mrn medicalrecord insurancenumber insuranceno"
    " versichertennummer sozialversicherungsnummer"
)
HEALTH = _words("diagnosis allergy allergies diagnose diagnostico диагноз تشخيص 诊断")
# With one of these a column is about the thing (was e-mail allowed? what kind of phone?) and does not hold it.
ABOUT = _words(
    "is has opt optin consent flag type kind status verified valid count domain provider brand model segment group"
    " class tier category channel method sent useragent typ tipo نوع 类型"
)
REGION = _words("city country state region province county stadt land ville pays ciudad pais")
