-- Seshat Web draft of orders, revision 3, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384
-- Builds silver.orders from bronze.orders.
-- Change the map and export again. An edit here makes `seshat-web verify` fail.

BEGIN;
SET LOCAL client_encoding = 'UTF8';
SET LOCAL jit = off;
CREATE SCHEMA IF NOT EXISTS silver;

-- Stops if a name is taken by a table or a view that nobody chose to give up.
-- Each pair is a name, and a map whose table may go. An empty map stands for a table that no map built.
DO $$ DECLARE taken text := (SELECT string_agg(name, ', ' ORDER BY name) FROM (
    SELECT name FROM (VALUES
        ('silver.orders', 'orders')
    ) AS allowed (name, builder)
    WHERE to_regclass(name) IS NOT NULL
    GROUP BY name
    HAVING NOT bool_or(builder = coalesce(substring(obj_description(to_regclass(name), 'pg_class')
        FROM '^Built by Seshat Web from the map (.+?),'), ''))
) AS others);
BEGIN
    IF taken <> '' THEN
        RAISE EXCEPTION 'Nothing was changed, because this map did not build %.', taken USING HINT =
            'Rename it, or answer the checkpoint on the Build page for this warehouse and export again.';
    END IF;
END $$;

-- Without spaces, tabs, line ends and no-break spaces at either end. NULL if nothing is left.
CREATE OR REPLACE FUNCTION pg_temp.trimmed(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT nullif(btrim(value, E' \t\r\n\u00a0'), '')
$$;

-- A plain number, or NULL. PostgreSQL's own cast would also take NaN and 1_000.
CREATE OR REPLACE FUNCTION pg_temp.as_number(value text) RETURNS numeric LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN value::numeric END
$$;

-- Rounded to bigint. NULL if it is too large.
CREATE OR REPLACE FUNCTION pg_temp.as_bigint(value numeric) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN round(value) BETWEEN -9223372036854775808 AND 9223372036854775807 THEN value::bigint END
$$;

-- That day, or NULL if the calendar has none.
CREATE OR REPLACE FUNCTION pg_temp.real_day(y integer, m integer, d integer) RETURNS date LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN y < 1 OR m NOT BETWEEN 1 AND 12 OR d < 1 THEN NULL
        WHEN d <= 28 OR extract(month FROM make_date(y, m, 1) + (d - 1)) = m THEN make_date(y, m, d)
    END
$$;

-- A timestamptz in ISO 8601, or NULL.
CREATE OR REPLACE FUNCTION pg_temp.as_timestamptz(value text) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN value ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}[T ]([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6})?)?(Z|[+-](0[0-9]|1[0-5])(:?[0-5][0-9])?)$' THEN
        CASE
            WHEN pg_temp.real_day(substr(value, 1, 4)::integer, substr(value, 6, 2)::integer, substr(value, 9, 2)::integer) IS NOT NULL THEN value::timestamptz
        END
    END
$$;

-- A timestamp in ISO 8601, or NULL.
CREATE OR REPLACE FUNCTION pg_temp.as_timestamp(value text) RETURNS timestamp LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN value ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ]([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6})?)?)?$' THEN
        CASE
            WHEN pg_temp.real_day(substr(value, 1, 4)::integer, substr(value, 6, 2)::integer, substr(value, 9, 2)::integer) IS NOT NULL THEN value::timestamp
        END
    END
$$;

-- NULL where an offset carries a moment out of the years 1 to 9999.
CREATE OR REPLACE FUNCTION pg_temp.in_era(value timestamptz) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN value >= '0001-01-01 00:00Z' AND value < '10000-01-01 00:00Z' THEN value END
$$;

-- Unicode's lower case, one letter for one. Beyond ASCII, lower() depends on the locale.
CREATE OR REPLACE FUNCTION pg_temp.lower_case(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN octet_length(value) = length(value) THEN lower(value COLLATE ucs_basic)
        ELSE translate(lower(value COLLATE ucs_basic),
            'ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝÞĀĂĄĆĈĊČĎĐĒĔĖĘĚĜĞĠĢĤĦĨĪĬĮİĲĴĶĹĻĽĿŁŃŅŇŊŌŎŐŒŔŖŘŚŜŞŠŢŤŦŨŪŬŮŰŲŴŶŸŹŻŽƁƂƄƆƇƉƊ' ||
            'ƋƎƏƐƑƓƔƖƗƘƜƝƟƠƢƤƦƧƩƬƮƯƱƲƳƵƷƸƼǄǅǇǈǊǋǍǏǑǓǕǗǙǛǞǠǢǤǦǨǪǬǮǱǲǴǶǷǸǺǼǾȀȂȄȆȈȊȌȎȐȒȔȖȘȚȜȞȠȢȤȦȨȪȬȮȰȲȺȻȽȾɁɃɄɅɆɈɊɌɎ' ||
            'ͰͲͶͿΆΈΉΊΌΎΏΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩΪΫϏϘϚϜϞϠϢϤϦϨϪϬϮϴϷϹϺϽϾϿЀЁЂЃЄЅІЇЈЉЊЋЌЍЎЏАБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪ' ||
            'ЫЬЭЮЯѠѢѤѦѨѪѬѮѰѲѴѶѸѺѼѾҀҊҌҎҐҒҔҖҘҚҜҞҠҢҤҦҨҪҬҮҰҲҴҶҸҺҼҾӀӁӃӅӇӉӋӍӐӒӔӖӘӚӜӞӠӢӤӦӨӪӬӮӰӲӴӶӸӺӼӾԀԂԄԆԈԊԌԎԐԒԔԖԘԚԜԞԠԢԤ' ||
            'ԦԨԪԬԮԱԲԳԴԵԶԷԸԹԺԻԼԽԾԿՀՁՂՃՄՅՆՇՈՉՊՋՌՍՎՏՐՑՒՓՔՕՖႠႡႢႣႤႥႦႧႨႩႪႫႬႭႮႯႰႱႲႳႴႵႶႷႸႹႺႻႼႽႾႿჀჁჂჃჄჅჇჍᎠᎡᎢᎣᎤᎥᎦᎧᎨᎩᎪᎫᎬᎭᎮᎯᎰ' ||
            'ᎱᎲᎳᎴᎵᎶᎷᎸᎹᎺᎻᎼᎽᎾᎿᏀᏁᏂᏃᏄᏅᏆᏇᏈᏉᏊᏋᏌᏍᏎᏏᏐᏑᏒᏓᏔᏕᏖᏗᏘᏙᏚᏛᏜᏝᏞᏟᏠᏡᏢᏣᏤᏥᏦᏧᏨᏩᏪᏫᏬᏭᏮᏯᏰᏱᏲᏳᏴᏵᲉᲐᲑᲒᲓᲔᲕᲖᲗᲘᲙᲚᲛᲜᲝᲞᲟᲠᲡᲢᲣᲤᲥᲦᲧᲨᲩᲪᲫᲬᲭ' ||
            'ᲮᲯᲰᲱᲲᲳᲴᲵᲶᲷᲸᲹᲺᲽᲾᲿḀḂḄḆḈḊḌḎḐḒḔḖḘḚḜḞḠḢḤḦḨḪḬḮḰḲḴḶḸḺḼḾṀṂṄṆṈṊṌṎṐṒṔṖṘṚṜṞṠṢṤṦṨṪṬṮṰṲṴṶṸṺṼṾẀẂẄẆẈẊẌẎẐẒẔẞẠẢẤẦẨẪẬẮ' ||
            'ẰẲẴẶẸẺẼẾỀỂỄỆỈỊỌỎỐỒỔỖỘỚỜỞỠỢỤỦỨỪỬỮỰỲỴỶỸỺỼỾἈἉἊἋἌἍἎἏἘἙἚἛἜἝἨἩἪἫἬἭἮἯἸἹἺἻἼἽἾἿὈὉὊὋὌὍὙὛὝὟὨὩὪὫὬὭὮὯᾈᾉᾊᾋᾌᾍᾎᾏᾘᾙᾚᾛ' ||
            'ᾜᾝᾞᾟᾨᾩᾪᾫᾬᾭᾮᾯᾸᾹᾺΆᾼῈΈῊΉῌῘῙῚΊῨῩῪΎῬῸΌῺΏῼΩKÅℲⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫⅬⅭⅮⅯↃⒶⒷⒸⒹⒺⒻⒼⒽⒾⒿⓀⓁⓂⓃⓄⓅⓆⓇⓈⓉⓊⓋⓌⓍⓎⓏⰀⰁⰂⰃⰄⰅⰆⰇⰈⰉⰊⰋⰌⰍⰎⰏⰐ' ||
            'ⰑⰒⰓⰔⰕⰖⰗⰘⰙⰚⰛⰜⰝⰞⰟⰠⰡⰢⰣⰤⰥⰦⰧⰨⰩⰪⰫⰬⰭⰮⰯⱠⱢⱣⱤⱧⱩⱫⱭⱮⱯⱰⱲⱵⱾⱿⲀⲂⲄⲆⲈⲊⲌⲎⲐⲒⲔⲖⲘⲚⲜⲞⲠⲢⲤⲦⲨⲪⲬⲮⲰⲲⲴⲶⲸⲺⲼⲾⳀⳂⳄⳆⳈⳊⳌⳎⳐⳒⳔⳖⳘⳚⳜⳞⳠⳢⳫⳭⳲꙀ' ||
            'ꙂꙄꙆꙈꙊꙌꙎꙐꙒꙔꙖꙘꙚꙜꙞꙠꙢꙤꙦꙨꙪꙬꚀꚂꚄꚆꚈꚊꚌꚎꚐꚒꚔꚖꚘꚚꜢꜤꜦꜨꜪꜬꜮꜲꜴꜶꜸꜺꜼꜾꝀꝂꝄꝆꝈꝊꝌꝎꝐꝒꝔꝖꝘꝚꝜꝞꝠꝢꝤꝦꝨꝪꝬꝮꝹꝻꝽꝾꞀꞂꞄꞆꞋꞍꞐꞒꞖꞘꞚꞜꞞꞠꞢꞤꞦꞨꞪꞫꞬꞭ' ||
            'ꞮꞰꞱꞲꞳꞴꞶꞸꞺꞼꞾꟀꟂꟄꟅꟆꟇꟉꟋꟌ꟎Ꟑ꟒꟔ꟖꟘꟚꟜ꟝꟢Ꟶ꭬꭭ＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺ𐐀𐐁𐐂𐐃𐐄𐐅𐐆𐐇𐐈𐐉𐐊𐐋𐐌𐐍𐐎𐐏𐐐𐐑𐐒𐐓𐐔𐐕𐐖𐐗𐐘𐐙𐐚𐐛𐐜𐐝𐐞𐐟𐐠𐐡𐐢𐐣𐐤𐐥𐐦𐐧𐒰' ||
            '𐒱𐒲𐒳𐒴𐒵𐒶𐒷𐒸𐒹𐒺𐒻𐒼𐒽𐒾𐒿𐓀𐓁𐓂𐓃𐓄𐓅𐓆𐓇𐓈𐓉𐓊𐓋𐓌𐓍𐓎𐓏𐓐𐓑𐓒𐓓𐕰𐕱𐕲𐕳𐕴𐕵𐕶𐕷𐕸𐕹𐕺𐕼𐕽𐕾𐕿𐖀𐖁𐖂𐖃𐖄𐖅𐖆𐖇𐖈𐖉𐖊𐖌𐖍𐖎𐖏𐖐𐖑𐖒𐖔𐖕𐲀𐲁𐲂𐲃𐲄𐲅𐲆𐲇𐲈𐲉𐲊𐲋𐲌𐲍𐲎𐲏𐲐𐲑𐲒𐲓𐲔𐲕𐲖𐲗𐲘𐲙𐲚𐲛𐲜𐲝' ||
            '𐲞𐲟𐲠𐲡𐲢𐲣𐲤𐲥𐲦𐲧𐲨𐲩𐲪𐲫𐲬𐲭𐲮𐲯𐲰𐲱𐲲𐵐𐵑𐵒𐵓𐵔𐵕𐵖𐵗𐵘𐵙𐵚𐵛𐵜𐵝𐵞𐵟𐵠𐵡𐵢𐵣𐵤𐵥𑢠𑢡𑢢𑢣𑢤𑢥𑢦𑢧𑢨𑢩𑢪𑢫𑢬𑢭𑢮𑢯𑢰𑢱𑢲𑢳𑢴𑢵𑢶𑢷𑢸𑢹𑢺𑢻𑢼𑢽𑢾𑢿𖹀𖹁𖹂𖹃𖹄𖹅𖹆𖹇𖹈𖹉𖹊𖹋𖹌𖹍𖹎𖹏𖹐𖹑𖹒𖹓𖹔𖹕𖹖𖹗𖹘' ||
            '𖹙𖹚𖹛𖹜𖹝𖹞𖹟𖺠𖺡𖺢𖺣𖺤𖺥𖺦𖺧𖺨𖺩𖺪𖺫𖺬𖺭𖺮𖺯𖺰𖺱𖺲𖺳𖺴𖺵𖺶𖺷𖺸𝽀𝽈𝽊𝽍𝽑𝽨𝽪𝽬𝽮𝽲𝽴𝽶𝽸𝽺𝽼𝽾𞤀𞤁𞤂𞤃𞤄𞤅𞤆𞤇𞤈𞤉𞤊𞤋𞤌𞤍𞤎𞤏𞤐𞤑𞤒𞤓𞤔𞤕𞤖𞤗𞤘𞤙𞤚𞤛𞤜𞤝𞤞𞤟𞤠𞤡',
            'àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþāăąćĉċčďđēĕėęěĝğġģĥħĩīĭįiĳĵķĺļľŀłńņňŋōŏőœŕŗřśŝşšţťŧũūŭůűųŵŷÿźżžɓƃƅɔƈɖɗ' ||
            'ƌǝəɛƒɠɣɩɨƙɯɲɵơƣƥʀƨʃƭʈưʊʋƴƶʒƹƽǆǆǉǉǌǌǎǐǒǔǖǘǚǜǟǡǣǥǧǩǫǭǯǳǳǵƕƿǹǻǽǿȁȃȅȇȉȋȍȏȑȓȕȗșțȝȟƞȣȥȧȩȫȭȯȱȳⱥȼƚⱦɂƀʉʌɇɉɋɍɏ' ||
            'ͱͳͷϳάέήίόύώαβγδεζηθικλμνξοπρστυφχψωϊϋϗϙϛϝϟϡϣϥϧϩϫϭϯθϸϲϻͻͼͽѐёђѓєѕіїјљњћќѝўџабвгдежзийклмнопрстуфхцчшщъ' ||
            'ыьэюяѡѣѥѧѩѫѭѯѱѳѵѷѹѻѽѿҁҋҍҏґғҕҗҙқҝҟҡңҥҧҩҫҭүұҳҵҷҹһҽҿӏӂӄӆӈӊӌӎӑӓӕӗәӛӝӟӡӣӥӧөӫӭӯӱӳӵӷӹӻӽӿԁԃԅԇԉԋԍԏԑԓԕԗԙԛԝԟԡԣԥ' ||
            'ԧԩԫԭԯաբգդեզէըթժիլխծկհձղճմյնշոչպջռսվտրցւփքօֆⴀⴁⴂⴃⴄⴅⴆⴇⴈⴉⴊⴋⴌⴍⴎⴏⴐⴑⴒⴓⴔⴕⴖⴗⴘⴙⴚⴛⴜⴝⴞⴟⴠⴡⴢⴣⴤⴥⴧⴭꭰꭱꭲꭳꭴꭵꭶꭷꭸꭹꭺꭻꭼꭽꭾꭿꮀ' ||
            'ꮁꮂꮃꮄꮅꮆꮇꮈꮉꮊꮋꮌꮍꮎꮏꮐꮑꮒꮓꮔꮕꮖꮗꮘꮙꮚꮛꮜꮝꮞꮟꮠꮡꮢꮣꮤꮥꮦꮧꮨꮩꮪꮫꮬꮭꮮꮯꮰꮱꮲꮳꮴꮵꮶꮷꮸꮹꮺꮻꮼꮽꮾꮿᏸᏹᏺᏻᏼᏽᲊაბგდევზთიკლმნოპჟრსტუფქღყშჩცძწჭ' ||
            'ხჯჰჱჲჳჴჵჶჷჸჹჺჽჾჿḁḃḅḇḉḋḍḏḑḓḕḗḙḛḝḟḡḣḥḧḩḫḭḯḱḳḵḷḹḻḽḿṁṃṅṇṉṋṍṏṑṓṕṗṙṛṝṟṡṣṥṧṩṫṭṯṱṳṵṷṹṻṽṿẁẃẅẇẉẋẍẏẑẓẕßạảấầẩẫậắ' ||
            'ằẳẵặẹẻẽếềểễệỉịọỏốồổỗộớờởỡợụủứừửữựỳỵỷỹỻỽỿἀἁἂἃἄἅἆἇἐἑἒἓἔἕἠἡἢἣἤἥἦἧἰἱἲἳἴἵἶἷὀὁὂὃὄὅὑὓὕὗὠὡὢὣὤὥὦὧᾀᾁᾂᾃᾄᾅᾆᾇᾐᾑᾒᾓ' ||
            'ᾔᾕᾖᾗᾠᾡᾢᾣᾤᾥᾦᾧᾰᾱὰάᾳὲέὴήῃῐῑὶίῠῡὺύῥὸόὼώῳωkåⅎⅰⅱⅲⅳⅴⅵⅶⅷⅸⅹⅺⅻⅼⅽⅾⅿↄⓐⓑⓒⓓⓔⓕⓖⓗⓘⓙⓚⓛⓜⓝⓞⓟⓠⓡⓢⓣⓤⓥⓦⓧⓨⓩⰰⰱⰲⰳⰴⰵⰶⰷⰸⰹⰺⰻⰼⰽⰾⰿⱀ' ||
            'ⱁⱂⱃⱄⱅⱆⱇⱈⱉⱊⱋⱌⱍⱎⱏⱐⱑⱒⱓⱔⱕⱖⱗⱘⱙⱚⱛⱜⱝⱞⱟⱡɫᵽɽⱨⱪⱬɑɱɐɒⱳⱶȿɀⲁⲃⲅⲇⲉⲋⲍⲏⲑⲓⲕⲗⲙⲛⲝⲟⲡⲣⲥⲧⲩⲫⲭⲯⲱⲳⲵⲷⲹⲻⲽⲿⳁⳃⳅⳇⳉⳋⳍⳏⳑⳓⳕⳗⳙⳛⳝⳟⳡⳣⳬⳮⳳꙁ' ||
            'ꙃꙅꙇꙉꙋꙍꙏꙑꙓꙕꙗꙙꙛꙝꙟꙡꙣꙥꙧꙩꙫꙭꚁꚃꚅꚇꚉꚋꚍꚏꚑꚓꚕꚗꚙꚛꜣꜥꜧꜩꜫꜭꜯꜳꜵꜷꜹꜻꜽꜿꝁꝃꝅꝇꝉꝋꝍꝏꝑꝓꝕꝗꝙꝛꝝꝟꝡꝣꝥꝧꝩꝫꝭꝯꝺꝼᵹꝿꞁꞃꞅꞇꞌɥꞑꞓꞗꞙꞛꞝꞟꞡꞣꞥꞧꞩɦɜɡɬ' ||
            'ɪʞʇʝꭓꞵꞷꞹꞻꞽꞿꟁꟃꞔʂᶎꟈꟊɤꟍ꟏ꟑꟓꟕꟗꟙꟛƛɷɼꟶꭋꭌａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ𐐨𐐩𐐪𐐫𐐬𐐭𐐮𐐯𐐰𐐱𐐲𐐳𐐴𐐵𐐶𐐷𐐸𐐹𐐺𐐻𐐼𐐽𐐾𐐿𐑀𐑁𐑂𐑃𐑄𐑅𐑆𐑇𐑈𐑉𐑊𐑋𐑌𐑍𐑎𐑏𐓘' ||
            '𐓙𐓚𐓛𐓜𐓝𐓞𐓟𐓠𐓡𐓢𐓣𐓤𐓥𐓦𐓧𐓨𐓩𐓪𐓫𐓬𐓭𐓮𐓯𐓰𐓱𐓲𐓳𐓴𐓵𐓶𐓷𐓸𐓹𐓺𐓻𐖗𐖘𐖙𐖚𐖛𐖜𐖝𐖞𐖟𐖠𐖡𐖣𐖤𐖥𐖦𐖧𐖨𐖩𐖪𐖫𐖬𐖭𐖮𐖯𐖰𐖱𐖳𐖴𐖵𐖶𐖷𐖸𐖹𐖻𐖼𐳀𐳁𐳂𐳃𐳄𐳅𐳆𐳇𐳈𐳉𐳊𐳋𐳌𐳍𐳎𐳏𐳐𐳑𐳒𐳓𐳔𐳕𐳖𐳗𐳘𐳙𐳚𐳛𐳜𐳝' ||
            '𐳞𐳟𐳠𐳡𐳢𐳣𐳤𐳥𐳦𐳧𐳨𐳩𐳪𐳫𐳬𐳭𐳮𐳯𐳰𐳱𐳲𐵰𐵱𐵲𐵳𐵴𐵵𐵶𐵷𐵸𐵹𐵺𐵻𐵼𐵽𐵾𐵿𐶀𐶁𐶂𐶃𐶄𐶅𑣀𑣁𑣂𑣃𑣄𑣅𑣆𑣇𑣈𑣉𑣊𑣋𑣌𑣍𑣎𑣏𑣐𑣑𑣒𑣓𑣔𑣕𑣖𑣗𑣘𑣙𑣚𑣛𑣜𑣝𑣞𑣟𖹠𖹡𖹢𖹣𖹤𖹥𖹦𖹧𖹨𖹩𖹪𖹫𖹬𖹭𖹮𖹯𖹰𖹱𖹲𖹳𖹴𖹵𖹶𖹷𖹸' ||
            '𖹹𖹺𖹻𖹼𖹽𖹾𖹿𖺻𖺼𖺽𖺾𖺿𖻀𖻁𖻂𖻃𖻄𖻅𖻆𖻇𖻈𖻉𖻊𖻋𖻌𖻍𖻎𖻏𖻐𖻑𖻒𖻓𝽁𝽉𝽋𝽎𝽒𝽩𝽫𝽭𝽯𝽳𝽵𝽷𝽹𝽻𝽽𝽿𞤢𞤣𞤤𞤥𞤦𞤧𞤨𞤩𞤪𞤫𞤬𞤭𞤮𞤯𞤰𞤱𞤲𞤳𞤴𞤵𞤶𞤷𞤸𞤹𞤺𞤻𞤼𞤽𞤾𞤿𞥀𞥁𞥂𞥃'
        )
    END
$$;

-- Rounded to numeric(12,2). NULL if it is too large.
CREATE OR REPLACE FUNCTION pg_temp.as_numeric_12_2(value numeric) RETURNS numeric LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN abs(round(value, 2)) < 1e10 THEN value::numeric(12,2) END
$$;

-- Whether a cast kept all that the text said: nothing was rounded, and no leading zero was lost.
CREATE OR REPLACE FUNCTION pg_temp.is_exact(value text, typed numeric) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN typed IS NULL THEN value IS NULL
        WHEN typed::text = value THEN true
        ELSE typed = value::numeric AND value !~ '^[+-]?0[0-9]'
    END
$$;

-- Stops the build. The reason names a column, never a value.
CREATE OR REPLACE FUNCTION pg_temp.refuse(reason text) RETURNS boolean LANGUAGE plpgsql AS $$
    BEGIN RAISE EXCEPTION USING MESSAGE = reason; END
$$;

-- silver.orders
-- Grain: one row = one order line
-- Key: order_id, line_number
DROP TABLE IF EXISTS silver.orders;
CREATE TABLE silver.orders AS
WITH kept AS (
    SELECT
        typed.order_id,
        typed.placed_at,
        typed.shipped_at,
        cleaned.store,
        trimmed.country,
        trimmed.team,
        filled.channel,
        typed.amount::numeric(12,2) AS amount,
        derived.stage,
        (typed.amount >= 10 AND typed.amount <= 100 AND filled.channel <> 'phone') IS TRUE AS is_ordinary,
        (trimmed.shipped_at IS NULL) IS TRUE AS is_unshipped
    -- OFFSET 0 has each step worked out once for a row, and not at every use.
    FROM (
        SELECT source.*, row_number() OVER (PARTITION BY ROW(source.*)::text COLLATE ucs_basic) AS copy_number
        FROM bronze.orders AS source
    ) AS source,
    -- Trim, and make blanks NULL. Tests on text read this step.
    LATERAL (
        SELECT
            pg_temp.trimmed(source.order_id) AS order_id,
            pg_temp.trimmed(source.placed) AS placed_at,
            pg_temp.trimmed(source.shipped) AS shipped_at,
            pg_temp.trimmed(source.store) AS store,
            pg_temp.trimmed(source.country) AS country,
            pg_temp.trimmed(source.manager) AS team,
            pg_temp.trimmed(source.channel) AS channel,
            pg_temp.trimmed(source.amount) AS amount,
            pg_temp.trimmed(source.status) AS status,
            pg_temp.trimmed(source.customer) AS customer
        OFFSET 0
    ) AS trimmed,
    -- Null tokens, remaps and letter case.
    LATERAL (
        SELECT
            pg_temp.lower_case(trimmed.store) AS store
        OFFSET 0
    ) AS cleaned,
    -- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.
    LATERAL (
        SELECT
            pg_temp.as_bigint(pg_temp.as_number(trimmed.order_id)) AS order_id,
            pg_temp.in_era(coalesce(pg_temp.as_timestamptz(trimmed.placed_at), pg_temp.as_timestamp(trimmed.placed_at) AT TIME ZONE 'America/New_York')) AS placed_at,
            pg_temp.as_timestamp(trimmed.shipped_at) AS shipped_at,
            pg_temp.as_numeric_12_2(pg_temp.as_number(trimmed.amount)) AS amount
        OFFSET 0
    ) AS typed,
    -- What a missing value means.
    LATERAL (
        SELECT
            coalesce(trimmed.channel, 'web') AS channel
        OFFSET 0
    ) AS filled,
    -- Formulas and groupings.
    LATERAL (
        SELECT
            CASE trimmed.status WHEN 'new' THEN 'open' WHEN 'paid' THEN 'open' ELSE trimmed.status END AS stage
        OFFSET 0
    ) AS derived
    WHERE CASE
        -- Filter F1: Nobody ordered it.
        WHEN trimmed.customer IS NULL THEN false
        -- Filter F2: Free samples.
        WHEN typed.amount = 0 THEN false
        -- Filter F3
        WHEN source.copy_number > 1 AND (starts_with(trimmed.status, 'keep')) IS NOT TRUE THEN false
        -- In a row that stays, every value must be one that the map provides for.
        WHEN NOT pg_temp.is_exact(trimmed.order_id, typed.order_id)
            THEN pg_temp.refuse('order_id has a value that does not fit bigint.')
        WHEN trimmed.placed_at IS NOT NULL AND typed.placed_at IS NULL
            THEN pg_temp.refuse('placed_at has a value that does not fit timestamptz.')
        WHEN trimmed.shipped_at IS NOT NULL AND typed.shipped_at IS NULL
            THEN pg_temp.refuse('shipped_at has a value that does not fit timestamp.')
        WHEN NOT pg_temp.is_exact(trimmed.amount, typed.amount)
            THEN pg_temp.refuse('amount has a value that does not fit numeric(12,2).')
        ELSE true
    END
)
SELECT
    kept.*,
    row_number() OVER (
        PARTITION BY order_id
        ORDER BY
            placed_at,
            shipped_at,
            store COLLATE ucs_basic,
            country COLLATE ucs_basic,
            team COLLATE ucs_basic,
            channel COLLATE ucs_basic,
            amount,
            stage COLLATE ucs_basic,
            is_ordinary,
            is_unshipped
    )::integer AS line_number,
    row_number() OVER (
        ORDER BY
            order_id,
            placed_at,
            shipped_at,
            store COLLATE ucs_basic,
            country COLLATE ucs_basic,
            team COLLATE ucs_basic,
            channel COLLATE ucs_basic,
            amount,
            stage COLLATE ucs_basic,
            is_ordinary,
            is_unshipped
    ) AS fct_orders_sk
FROM kept;
ALTER TABLE silver.orders ADD PRIMARY KEY (order_id, line_number);
COMMENT ON TABLE silver.orders IS
    'Built by Seshat Web from the map orders, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384';
ANALYZE silver.orders;

COMMIT;
