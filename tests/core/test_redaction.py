import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.core.redaction import redact, redact_bytes, redact_naming_kinds
from tests.secrets import planted_secrets

SECRETS = planted_secrets("unit")


@pytest.mark.parametrize("kind", SECRETS)
def test_each_kind_is_masked_and_named(kind):
    text, core = SECRETS[kind]
    masked, kinds = redact_naming_kinds(f"before {text} after")
    assert core not in masked
    assert masked.startswith("before ") and masked.endswith(" after")
    assert kinds == {kind}
    assert redact(masked) == masked


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://u:fakepw@db/x", "fakepw"),
        ("redis://:p@ss@cache:6379", "ss@cache"),
        ("API_KEY=abcdefgh", "abcdefgh"),
        ("https://ghp_abcdefghij0123456789abcd:x-oauth-basic@host.test", "abcdefghij0123"),
        ("https://" + "0123abcd" * 5 + "@host.test/repo", "0123abcd"),
        ("mysql -u root -pfake99pw shop", "fake99pw"),
        ("sshpass -p fake99pw ssh host", "fake99pw"),
        ("curl -u admin:fake99pw https://host.test", "fake99pw"),
        ("CREATE USER bob WITH PASSWORD 'fake99pw';", "fake99pw"),
        ("Server=db;Uid=sa;Pwd=fake99pw;Database=x", "fake99pw"),
        ("machine host.test login me password fake99pw", "fake99pw"),
        ("<password>fake99pw</password>", "fake99pw"),
        ("define('DB_PASSWORD', 'fake99pw');", "fake99pw"),
        ("- name: DB_PASSWORD\n  value: fake99pw", "fake99pw"),
        ("**Password:** fake99pw", "fake99pw"),
        ("password: `fake99pw`", "fake99pw"),
        ("API key: fake99pw", "fake99pw"),
        ('const apiKey: string = "fake99pw";', "fake99pw"),
        ("SECRET_KEY = b'fake99pw'", "fake99pw"),
        ("--client-secret fake99pw", "fake99pw"),
        ("MAPS_KEY=abcd1234efgh5678ijkl", "efgh5678"),
        ("DEPLOY_TOKEN_PROD=abcd1234efgh5678ijkl", "efgh5678"),
        ("https://host.test/a?sv=2020&sig=abcd1234efgh5678ijkl%3D", "efgh5678"),
        ('{"auth": "dXNlcjpwYXNzd29yZDEyMw=="}', "pwYXNzd29y"),
        ("aws_secret_access_key = /JalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY", "K7MDENG"),
        ("PASSWORD=$2b$12$abcdefgh", "abcdefgh"),
        ("password=swordfish", "swordfish"),
        ("db:\n  password: swordfish\n  host: x", "swordfish"),
        ('{"client_secret": "abcdef"}', "abcdef"),
        ('{\\"api_key\\": \\"abc123def\\"}', "abc123def"),
        ("password = 'correct horse battery'", "horse"),
        ("my password is hunter22.", "hunter22"),
        ("curl 'https://x.test/?access_token=a1b2c3d4e5&page=2'", "a1b2c3d4e5"),
        ("aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY", "K7MDENG"),
        ("the password for the staging box is hunter2x.", "hunter2x"),
        ("Password for admin: fake99pw", "fake99pw"),
        ("here is the password:\nfake99pw", "fake99pw"),
        ("log in as bob with password fake99pw", "fake99pw"),
        ("the API key for the maps is abcd1234efgh5678ijkl", "efgh5678"),
        ("PASS=swordfish", "swordfish"),
        ('export SSHPASS="fake99pw"', "fake99pw"),
        ("auth: {user: 'bob', pass: 'fake99pw'}", "fake99pw"),
        ("DB_PASSWORD_PROD=fake99pw", "fake99pw"),
        ("DB_PASSWORD=*f4k3(pw9x", "k3(pw9x"),
        ("password: swordfish # the old one", "swordfish"),
        ("password: >-\n  fake99pw", "fake99pw"),
        ('password = """fake99pw"""', "fake99pw"),
        ('{"name": "DB_PASSWORD", "value": "fake99pw"}', "fake99pw"),
        ("postgres://u:fake/pw@db:5432/x", "fake/pw"),
        ("postgres://u:12/abcd1234efgh5678@db/x", "efgh5678"),
        ("postgres://bob@server:fakepw@db/x", "fakepw"),
        ("root:fakepw@tcp(db:3306)/shop", "fakepw"),
        ("Server=db; Uid=sa; Pwd=fake99pw;", "fake99pw"),
        ("machine host.test\n  login me\n  password swordfish", "swordfish"),
        ("ALTER USER bob WITH PASSWORD 'swordfish';", "swordfish"),
        ("redis-cli -h db -p 6379 -a fake99pw ping", "fake99pw"),
        ("db.test:5432:shop:app:fake99pw", "fake99pw"),
        ("sqlplus app/fake99pw@orcl", "fake99pw"),
        ("az login --service-principal -u app -p fake99pw", "fake99pw"),
        ("aws rds create-db-instance --master-user-password fake99pw", "fake99pw"),
        ("AWS Secret Access Key [None]: abcd1234efgh5678ijkl", "efgh5678"),
        ("curl -H 'Authorization: abcd1234efgh5678ijkl' host", "efgh5678"),
        ("token = next(ghp_abcdefghij0123456789abcdefghij)", "abcdefghij0123"),
        ("Authorization: Basic dXNlcjpodW50ZXIy", "dXNlcjpodW50ZXIy"),
        ("-----BEGIN PRIVATE KEY-----\n     2→MIIEvQIBADANBgkqhkiG9w0B\n[cut]", "MIIEvQ"),
    ],
)
def test_secrets_as_people_write_them(text, secret):
    assert secret not in redact(text)


@pytest.mark.parametrize(
    "code",
    [
        "token = next(tokens)",
        "TOKEN = os.environ['TOKEN']",
        "API_KEY=$API_KEY make deploy",
        "password = args.password",
        "connect(user=user, password=password)",
        "def login(password: str, token: Token | None = None, passwd=None):",
        "private_key: Ed25519PrivateKey",
        "const token = await getToken();",
        "if token == 'name':",
        'token = "name"',
        "max_tokens=4096",
        'password: "${DB_PASSWORD}"',
        "secret: ${{ secrets.DEPLOY }}",
        "use the --password option here",
        "Bearer authentication is required",
        "http://localhost:8080/users/a@b",
        "class='sk-spinner-double-bounce-child'",
        "the task-runner-configuration-for-tests file",
        "The token is expired",
        "the secret is base64-encoded",
        "token := oauth2.Token{AccessToken: access}",
        'const ACCESS_TOKEN = "access_token";',
        'labels = {password: "Password", newPassword: "newPassword"}',
        "IMAGE_REL_TOKEN = 0x000D,",
        "if(r.password=null,t.at(-1)!=r.check)throw Error(e)",
        "token: str = Depends(oauth2_scheme)",
        'CACHE_KEY = "user_account_id_v2_column"',
        "TOKEN_PATH=/var/run/secrets/k8s/serviceaccount/token",
        'env("DB_PASSWORD", "default")',
        "docker run -u 1000:1000 image",
        "mysql -u root -p shop2024",
        "the password for the admin is wrong",
        "hash the password with argon2id, or call it password sha256",
        "--- PASS: TestBase64Header (0.00s)",
        'PASS=0; PASS=$((PASS+1)); PASS = "passed"; BYPASS=enabled',
        "PWD=/home/dev2/app",
        "pwd = form.field1",
        "password = b64decode(s3_v2.body)\n",
        "http://localhost:5173/@vite/client",
        "http://localhost:${PORT}/users/a@b",
        "git+ssh://git@host.test:team/app.git@v1",
        "cd mongodump && mkdir -p data/shard01",
    ],
)
def test_ordinary_code_is_left_alone(code):
    assert redact(code) == code


PIECES = ["\0", "\n", " ", '"', "'", "token=", "password: ", "://u:", "@", "é", "Bearer ", "a1b2c3"]


@given(st.lists(st.sampled_from(PIECES + [text for text, _ in SECRETS.values()])))
def test_texts_joined_by_nul_stay_apart_and_valid(pieces):
    data = "".join(pieces).encode()
    masked = redact_bytes(data)
    assert masked.count(b"\0") == data.count(b"\0")
    assert masked.decode().encode() == masked


@pytest.mark.parametrize("lead", ["TOKEN=", "x://u:", "mysql -p", "token: `"])
def test_no_character_in_a_value_stops_the_scan(lead):
    for character in map(chr, range(256)):
        masked = redact(f"{lead}a1b2c3{character}d4`@ then ghp_abcdefghij0123456789")
        assert masked.endswith(" then [REDACTED:github_token]")
