use super::*;

/// `text` with each pseudonym cut down to its kind.
fn redact(text: &str) -> String {
    let redaction = Redaction::new(7, ["acme-\\w+"]).unwrap();
    let mut known = KnownSecrets::default();
    redaction.learn(Passage::Plain(text), &mut known);
    let redacted = Redactor { redaction: &redaction, known: &known }.plain(text);
    regex::Regex::new("-[0-9a-f]{10}").unwrap().replace_all(&redacted, "").into_owned()
}

/// In each line, just what stands between `«` and `»` must become a secret.
fn check(lines: &str) {
    let marked = regex::Regex::new("«.*?»").unwrap();
    let mut wrong = Vec::new();
    for line in lines.lines().map(str::trim) {
        let got = redact(&line.replace(['«', '»'], ""));
        let wanted = marked.replace_all(line, "secret");
        if got != wanted {
            wrong.push(format!("{got}\n{wanted}\n"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_whole_value_goes() {
    check(
        r#"Cookie: a=«1»; sid=«Zq81xk» user=ann
        "Set-Cookie":["sid=«Zq81xk»; Path=/; Expires=Wed, 21 Oct 2026 07:28:00 GMT; HttpOnly","csrf=«k2Lm»; Secure"]
        Set-Cookie: sid=«Zq81xk»; Path=/; HttpOnly, csrf=«k2Lm»; Secure
        map[Accept:[*/*] Cookie:[a=«1»; b=«2»] Authorization:[Bearer «abc.def»]]
        cookie=«YWJjZA==» user=ann
        password=«ab&cd» user=ann
        password=«ab,c;d}e"f» user=ann
        GET /x?token=«t1»&a=b HTTP/1.1
        passphrase: «two words»
        passphrase=«correct horse battery» user=ann
        {"msg":"login password=«hunter2»","user":"ann"}
        {"msg":"password: «two words»\nnext line"}
        {"password":"«two \" words»","err":"api_key=\"«a b»\"","body":"{\"token\":\"«a\\\"b»\"}"}
        {User:ann Password:«hunter2» Role:cook}
        Authorization: ApiKey «Zq81xk»
        Authorization: «Oven» «Zq81xk»
        -H "Authorization: Token «Zq81xk»" -X POST
        Authorization: Digest username="«ann»", response="«6629fae4»"
        {"authorization":"Basic «YW5uOmh1bnRlcjI=»"}
        x-auth-token: Bearer «Zq81xk»
        {'password': b'«two words»', 'user': 'ann'}
        Config { token: Some("«Zq81xk»"), secret: None }
        Login(password=Optional[«Zq81xk»])
        Server=db;PWD={«a;b»};Database=shop
        password="«cut short»"#,
    );
}

#[test]
fn secrets_are_known_by_their_names() {
    check(
        r#"DB_PASS=«a1» SECRET_KEY_BASE=«a2» JWT_SIGNING_KEY=«a3» PGPASSWORD=«a4» API_KEY_EU=«a5» apikey=«a6»
        AccountName=shop;AccountKey=«Zq81+xk/w==»;EndpointSuffix=core
        {"passwordConfirm":"«a1»","clientSecret":"«a2»","X-API-Key":"«a3»","sessionId":"«a4»"}
        {"user"=>{"password_confirmation"=>"«hunter2»", "password"=>"[FILTERED]"}}
        migrate --db-password «hunter2» --token=«a1» --password-file /run/a --password --verbose
        ["migrate","--db-password","«hunter2»"]
        -Dspring.datasource.password=«hunter2» -Xmx2g
        <Password>«two words»</Password><wsse:Password>«a1»</wsse:Password><Token type="a">«a2»</Token>
        next=%2Flogin%3Fpassword%3D«hunter2»%26user%3Dann
        body=%7B%22api_key%22%3A%22«Zq81xk»%22%7D
        user[password]=«hunter2»&commit=1
        "{\x22password\x22:\x22«hunter2»\x22}"
        "{""password"":""«hunter2»""}"
        {"name":"DB_PASSWORD","value":"«hunter2»"}"#,
    );
}

#[test]
fn secrets_are_known_by_what_is_around_them() {
    check(
        r#"curl -s -u ann:«hunter2» https://shop.test/
        curl --user 'ann:«two words»' https://shop.test/
        mysql -u root -p«hunter2» shop
        sshpass -p «hunter2» ssh oven
        redis-cli -h cache -a «hunter2» ping
        CREATE USER 'ann' IDENTIFIED BY '«it''s me»';
        ALTER ROLE ann WITH PASSWORD '«hunter2»'
        postgres://ann:«hun@ter2»@db.shop.test/x
        root:«hunter2»@tcp(db:3306)/shop
        https://a.test/b?X-Amz-Credential=«AB%2F2025»&X-Amz-Expires=60&X-Amz-Signature=«fe5f80f7» 200
        https://a.test/b?sv=2022-11-02&sig=«Zq8%2B1xk%3D»&sp=r
        POST https://hooks.slack.com/services/«T01/B02/Zq81xkZq81xk» failed
        https://discord.com/api/webhooks/«1234/Zq81xkZq81xkZq81xkZq81xk»
        sent Bearer «abc.def1» and «AKIAABCDEFGHIJKLMNOP» and «ghp_abcdefghijklmnop1234»"#,
    );
}

#[test]
fn a_password_in_a_url_may_hold_any_sign() {
    check(
        r#"postgres://app:«ab/Zq18cd»@db and «ab/Zq18cd» again
        postgres://app:«Zq20p@ss/Zq21word»@db/shop
        dial app:«Zq20p@ss/Zq21word»@db failed
        amqp://app:«12/Zq#18?cd»@mq:5672/
        redis://:«a/b1»@one,redis://:«c/d2»@two
        {"url":"postgres://app:«a/b1»@db/shop?as=me@db","peer":"oven@db"}
        https://app:«Zq18cdef@npm.test/»@scope/name and «Zq18cdef»
        http://shop.test:8080/@ann http://[::]:80/a@b docker://hub.test:5000/shop@sha256:abc
        image=shop:1.2.3-rc1@sha256:abc oven:Tray2Lock@1b6d3586"#,
    );
}

#[test]
fn a_name_and_its_value_may_be_a_pair() {
    check(
        r#"[('user', 'ann'), ('password', '«two words»')]
        (b'x-api-key', b'«Zq81xk»'), (b'cookie', b'sid=«k2Lm»'), (b'host', b'shop')
        ["password", "«sugar»"] ('otp', «481516») ('token', ['«a1»', '«a2»'])
        {"headers":[["x-api-key","«Zq81xk»"],["authorization","Bearer «abc»"],["accept","json"]]}
        {"msg":"sent [[\"x-api-key\",\"«Zq81xk»\"]]"}
        ["Host","shop","X-Api-Key","«Zq81xk»","Cookie","sid=«sugar»","Accept","json"]
        os.getenv("DB_PASSWORD", "«hunter2»")
        ["user","password","role"] ["password","email"] ["password","password_confirmation"]
        ["x-api-key","content-type","accept"] params.get("token", fallback)"#,
    );
}

#[test]
fn a_command_may_be_a_list_of_arguments() {
    check(
        r#"['mysql', '-uroot', '-p«two words»', 'shop']
        {"argv":["/usr/bin/mysqldump","-p«hunter2»"]} ['mysql', '-p', 'shop']
        ['sshpass', '-p', '«hunter2»', 'ssh'] ["docker","login","-u","ann","-p","«a1»"]
        ['redis-cli', '-h', 'cache', '-a', '«hunter2»'] ['curl', '-u', 'ann:«a1»', 'shop']"#,
    );
}

#[test]
fn cookies_may_be_an_object() {
    check(
        r#"{"cookies":{"theme":"«dark»","remember_me":"«sugar»"},"user":"ann","said":"«sugar»"}
        cookies: { sid: '«a1»', remember_me: '«Zq81xk»' }, path: '/cart', user: 'ann'
        cookies: [Object: null prototype] { _shop: '«Zq81xk»' }
        cookies={"_shop"=>"«Zq81xk»"} user=ann
        "cookies":[{"name":"a","value":"«Zq81xk»","path":"/"},{"name":"b","value":"«k2Lm»"}],"n":1"#,
    );
}

#[test]
fn secrets_are_found_in_statements_and_protocols() {
    check(
        r#"INSERT INTO users (name, password) VALUES ('h','«sugar»')
        insert into u (`a`,`api_key`,b) values (f(1,2), '«it''s»', 'x'), ('(,', '«k2Lm»', 'y');
        INSERT INTO "u" ("password", "otp", n) VALUES (crypt('«a1»', gen_salt('bf')), «4815», 16)
        INSERT INTO users (name, password) VALUES ($1, $2) RETURNING 'id'
        get(url, auth=('bob','«sugar»')) HTTPBasicAuth("bob", "«a1»") {"auth":["bob","«Zq81xk»"]}
        [0 unix:/run/redis] "AUTH" "«sugar»"
        [0 unix:/run/redis] "auth" "bob" "«a\"b»"
        "HELLO" "3" "AUTH" "bob" "«sugar»" "SETNAME" "oven"
        "CONFIG" "SET" "requirepass" "«sugar»"
        *2\r\n$4\r\nAUTH\r\n$5\r\n«sugar»\r\n
        sent AUTH «Zq81xk» and AUTH PLAIN «AGFubgBzdWdhcg==»
        GET /cb?code=«sugar» and /login?next=1&code=«Zq81xk» and code=«tulip»&state=1
        GET /errors?code=404 /ship?code=US, AUTH failed again, {"auth":["read","write"]}
        "form-data; name=\"password\"\r\n\r\n«two words»\r\n--b; name=\"a\"\r\n\r\nkept"
        name=\x22user[password]\x22\x0D\x0A\x0D\x0A«sugar»\x0D\x0A--b"#,
    );
    assert_eq!(
        redact("form-data; name=\"password\"\r\nContent-Type: text/plain\r\n\r\nsugar\r\n--b"),
        "form-data; name=\"password\"\r\nContent-Type: text/plain\r\n\r\nsecret\r\n--b"
    );
}

#[test]
fn a_harmless_value_is_replaced_only_where_it_might_be_a_secret() {
    check(
        r#"Cookie: theme=«dark»; last=«checkout»; tz=«Europe/Paris» dark checkout in Europe/Paris
        Cookie: _shop=«Zq81xk»; session=«sugar» and «Zq81xk» with «sugar»
        pass=«1200» duration_ms=1200, 1200 done
        password=«1200» duration_ms=1200, typed «1200»"#,
    );
}

#[test]
fn code_versions_and_file_names_stay() {
    check(
        r#"SyntaxError: Unexpected token: identifier, not an identifier
        invalid token: «Zq81xk»
        "Mozilla/5.0 (X11) Chrome/120.0.0.0 Safari/537.36 OPR/106.0.1.7" Edg/120.0.0.0
        System.Web, Version=4.0.0.0, started v1.2.3.4
        GET /img/logo@2x.png /app@2x.min.js getty@tty1.service
        api_key = os.environ["API_KEY"]
        connect(password=os.getenv('DB_PASSWORD'), token=settings.API_TOKEN)
        token = load_token(user)
        password = «hunter2»
        password=SecretStr('«my_password»')"#,
    );
    assert_eq!(
        redact("HIER_DIRECT/93.184.216.34 Oven/10.0.0.7 Net/10.1.0.0/16 ann@example.com.png"),
        "HIER_DIRECT/ip Oven/ip Net/ip/16 email.png"
    );
}

#[test]
fn a_value_goes_wherever_it_stands_however_it_is_spelt() {
    check(
        r#"session_id=«9f8e7d6c» GET /cart/«9f8e7d6c»/items by user_«9F8E7D6C»x
        password=«p@ss/w0rd» in ?q=«p%40ss%2Fw0rd»
        password=«sugar» is «sugar», not sugary
        otp=«2025» at 2025-03-07, sent «2025»
        password: «hunter2 for ann», and «hunter2» again"#,
    );
}

#[test]
fn addresses_keys_and_own_patterns_go() {
    let cases = [
        (
            "from 10.0.0.1:53, [fe80::1]:80 and client:2001:db8::7.",
            "from ip:53, [ip]:80 and client:ip.",
        ),
        ("ip-10-42-7-113.ec2.internal, 10-42-7-9.shop.pod", "ip.ec2.internal, ip.shop.pod"),
        ("ann@example.com at acme-west", "email at text"),
        (r#"{"pin_token":1234}"#, r#"{"pin_token":"secret"}"#),
        ("-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY----- ok", "key ok"),
    ];
    for (text, wanted) in cases {
        assert_eq!(redact(text), wanted);
    }
}

#[test]
fn times_names_and_prose_stay() {
    check(
        r#"[07/Mar/2025:09:15:02 +0000] 09:15:02.004 took=1.5s v1.29.4 key:/secrets/a token_ttl=5s std::fs::File
        token_manager.go:12] TokenService: started, BadCredentialsException: bad, sort_key=name max_tokens=512
        failed to get token: context deadline exceeded; secret "oven" not found
        Access denied for user 'ann' (using password: YES) password=**** password= user=ann
        --- PASS: TestOven, PWD=/home/ann PASSWORD_FILE=/run/a GET /v1/token: 404 basic authentication"#,
    );
}

#[test]
fn one_value_has_one_pseudonym() {
    let redaction = Redaction::new(1, []).unwrap();
    let redactor = Redactor { redaction: &redaction, known: &KnownSecrets::default() };
    let redacted = redactor.plain("10.0.0.1 10.0.0.2 ip-10-0-0-1");
    let words: Vec<&str> = redacted.split(' ').collect();
    assert!(words[0] == words[2] && words[0] != words[1]);
    let once = redactor.plain("password=hunter2");
    assert_eq!(redactor.plain(&once), once);
}

#[test]
fn a_bad_pattern_is_named() {
    let error = Redaction::new(1, ["fine", "(open"]).unwrap_err();
    assert_eq!(
        error.message,
        "The pattern `(open` cannot be used: bad regular expression: unclosed group."
    );
}
