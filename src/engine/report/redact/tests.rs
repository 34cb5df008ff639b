use super::*;

/// `text` with each pseudonym cut down to its kind.
fn redact(text: &str) -> String {
    let redaction = Redaction::new(7, ["acme-\\w+"]).unwrap();
    let mut known = Known::default();
    redaction.learn(Text::Plain(text), &mut known);
    let redacted = Redactor { redaction: &redaction, known: &known }.plain(text);
    regex::Regex::new("-[0-9a-f]{10}").unwrap().replace_all(&redacted, "").into_owned()
}

/// In each line, just what stands between `«` and `»` must become a secret.
fn check(lines: &str) {
    let marked = regex::Regex::new("«.*?»").unwrap();
    let results = lines
        .lines()
        .map(str::trim)
        .map(|line| (redact(&line.replace(['«', '»'], "")), marked.replace_all(line, "secret")));
    let wrong: Vec<String> = results
        .filter(|(got, wanted)| got != wanted)
        .map(|(got, wanted)| format!("{got}\n{wanted}\n"))
        .collect();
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
    let redactor = Redactor { redaction: &redaction, known: &Known::default() };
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
