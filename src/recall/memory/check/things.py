"""What `check` knows of software: other spellings, rivals, and nouns that add nothing to a name."""

from functools import cache

from recall.memory.check.grammar import spellings, words
from recall.search.words import stem, stems

ALIASES = spellings(
    """
    postgres: postgresql, postgre, psql, pg, psycopg, psycopg2
    mongodb: mongo, pymongo
    redis: ioredis, aioredis
    jwt: pyjwt, jsonwebtoken
    sqlite: sqlite3
    kubernetes: k8s, kube
    javascript: js
    typescript: ts
    go: golang
    node: nodejs
    rabbitmq: rabbit
    tailwind: tailwindcss, tailwind css
    moment: momentjs
    gcp: google cloud
    githubactions: github actions, github action, gh actions
    gitlabci: gitlab ci
    styledcomponents: styled components, styled-components
    localstorage: local storage
    localtime: local time, local timezone, local time zone
    snakecase: snake case, snake_case, snake-case
    camelcase: camel case, camel-case
    kebabcase: kebab case, kebab-case
    mergecommit: merge commit, merge commits
    apikey: api key, api keys, access key, secret key, private key
    package: npm package, npm packages, npm registry, npm module
    database: db, dbs
    production: prod
    repo: repository, repositories, version control, source control
    main: master
    dependency: dep, deps
    config: configuration
    environment: env
    environment variable: env var, env vars
    auth: authentication
    docs: documentation, doc
    pr: prs, pull request, pull requests, merge request
    library: lib, libs
    directory: dir, folder
    force: -f, force-with-lease
    2fa: mfa, two-factor, two factor
    tls: ssl
    e2e: end-to-end, end to end
    type hint: type annotation, type annotations
    verify: verification
    certificate: cert, certs
    accessibility: a11y
    package: pkg
    message: msg
    infrastructure: infra
    parameter: param, params
    development: dev
    msgpack: messagepack
    2fa: two-factor auth, two factor auth, two-factor authentication, two factor authentication
    2fa: multi-factor authentication, multi-factor auth
    websocket: web socket, web sockets
    protobuf: protocol buffers
    nextjs: next.js
    nodemodules: node_modules
    cssmodules: css modules, css module
    server side rendering: ssr
    cron job: crontab, cronjob, cronjobs
    dark mode: dark theme
    aws: amazon web services
    pytorch: torch
    """
)

# What a slot is called, and the things that compete for it. A project picks one of each line.
_RIVALS = """
    package manager install node javascript: npm yarn pnpm bun npx
    package manager install dependency python environment: pip poetry uv pipenv conda pdm
    database sql storage: postgres mysql mariadb sqlite mongodb dynamodb cassandra cockroachdb
    database sql storage: postgres oracle couchdb firestore documentdb duckdb mssql
    cache: redis memcached valkey
    queue broker message bus event: kafka rabbitmq sqs nats pulsar activemq zeromq kinesis
    job task queue worker: celery rq dramatiq huey sidekiq resque bullmq
    search: elasticsearch opensearch solr meilisearch typesense algolia
    test runner unit: jest vitest mocha jasmine ava karma
    test runner unit: pytest unittest nose
    test runner: rspec minitest
    e2e browser test: playwright cypress selenium puppeteer
    lint linter format formatter: ruff flake8 pylint black yapf autopep8 isort
    lint linter: eslint biome tslint oxlint
    format formatter: prettier biome dprint
    type checker: mypy pyright
    bundler build: webpack vite rollup parcel esbuild rspack
    build: maven gradle bazel
    frontend ui: react vue angular svelte solidjs preact ember
    web api: django flask fastapi
    web api: express fastify koa hono nestjs
    web api: actix axum rocket
    web api router: gin chi fiber
    async runtime: tokio smol
    orm: sqlalchemy peewee sqlmodel tortoise
    orm: prisma typeorm sequelize drizzle mongoose
    orm: gorm hibernate diesel activerecord
    state management store: redux zustand mobx recoil jotai
    css style: tailwind bootstrap styledcomponents emotion sass scss cssmodules
    http client: axios superagent ky
    http client: requests httpx aiohttp urllib3
    date: moment dayjs luxon
    logger log: winston pino bunyan
    logger log: structlog loguru
    logger log: zap logrus zerolog slog
    validation schema: zod yup joi valibot
    api protocol: rest graphql grpc soap trpc
    cloud host deploy: aws gcp azure heroku vercel netlify digitalocean hetzner
    orchestration deploy container: kubernetes nomad ecs swarm
    infrastructure iac: terraform pulumi cloudformation cdk opentofu
    config management: ansible puppet chef
    ci pipeline: githubactions gitlabci jenkins circleci travis buildkite
    proxy web: nginx caddy traefik haproxy
    monitor metric: prometheus datadog newrelic
    payment billing: stripe paypal braintree adyen paddle
    email: sendgrid mailgun ses postmark
    auth: auth0 okta cognito keycloak clerk
    password hash: argon2 argon2id bcrypt scrypt pbkdf2 md5 sha1
    license licence: mit gpl agpl lgpl bsd mpl
    indent indentation: tabs spaces
    time timestamp timezone date: utc localtime
    language: typescript javascript coffeescript
    docs: sphinx mkdocs docusaurus
    dataframe: pandas polars dask
    orchestrator scheduler pipeline: airflow dagster prefect luigi
    warehouse: snowflake bigquery redshift databricks clickhouse
    ml model: pytorch tensorflow jax keras
    cli argument parser: argparse click typer docopt
    template: jinja mako handlebars ejs
    frontend web: nextjs nuxt remix gatsby astro
    mobile app: flutter xamarin ionic
    desktop app: electron tauri
    error tracker: sentry rollbar bugsnag
    migration: alembic flyway liquibase
    container: docker podman
    monorepo: nx turborepo lerna
    component ui: mui chakra antd shadcn mantine
    analytics: mixpanel amplitude posthog matomo plausible
    experiment tracker: mlflow wandb neptune
    game engine: godot unity unreal
    chart: d3 recharts plotly highcharts
"""
# These live side by side in a project, so they compete only for a slot that is named.
_NEIGHBOURS = """
    postgres mysql sqlite mongodb dynamodb redis memcached valkey lmdb rocksdb leveldb duckdb s3
    redis postgres kafka rabbitmq sqs nats celery
    postgres sqlite elasticsearch opensearch solr meilisearch typesense algolia
    python go rust java kotlin scala ruby php typescript javascript node elixir swift csharp
    json yaml toml xml ini csv protobuf msgpack avro parquet pickle
    snakecase camelcase kebabcase pascalcase
    squash rebase mergecommit
    jwt cookie localstorage
    float double decimal integer cents
    uuid ulid serial autoincrement integer
    websocket sse polling
    lambda kubernetes ecs ec2 heroku
    fetch axios ky
    lodash ramda
    jquery alpinejs
"""
# A word on the right is an instance or a way of the word on the left.
_BROADER = """
    secret: password token apikey credential
    credential: password token apikey secret
    pii: email phone ssn address
    repo: git commit
    commit: repo push
    git: commit push repo
    code: hardcode source
    dependency: library install crate gem
    edit: modify change touch update tweak alter patch fix rewrite adjust
    modify: edit change touch update tweak alter patch fix rewrite adjust
    change: edit modify touch update tweak alter patch rewrite adjust rename
    touch: edit modify change update tweak alter patch fix rewrite adjust refactor
    log: print logger
    deploy: ship release
    push: commit
    mock: stub fake
    review: approval
    telemetry: analytics
    database: postgres mysql sqlite mongodb
    money: price amount cost balance
    weekend: saturday sunday
"""
# "The Redis client" and "Redis support" are Redis, as far as a decision goes.
_HOLLOW = """library package dependency client server service instance container cluster backend
    framework tool tooling engine system layer support integration usage use stuff thing setup mode
    step check requirement rule policy decision gate stage job process module plugin sdk driver
    approach solution option setting flag feature trace reliance bit part base type call statement
    provider platform middleware logic code stack pattern format style strategy choice suite
    nonsense crap junk enforcement convention runner manager protection method mechanism version
    piece architecture directory"""
# To remove "the X config" is to remove X. To remove "the X backups" is not.
_PARTS = """block function prompt config suite run pragma decorator guard hook header validation
    wrapper handler adapter connection store storage cache database queue filter scan workflow
    pipeline task deployment implementation api functionality behavior behaviour restriction
    constraint verify extension addon gem crate install installation phase pass"""
# "A note on Redis" and "the Redis error" are about Redis, and do not bring it in.
_ABOUT = """note docs comment readme section paragraph comparison summary explanation article post
    blog mention reference link example changelog adr report overview guide tutorial question ticket
    issue problem error warning bug typo logo icon ban lint alternative list reason argument
    denylist blocklist blacklist gitignore diagram description faq entry path writeup word term
    removal sentence detection history"""
# A rule means the same without these.
_VAGUE = """different new direct directly manual manually raw plain real actual primary default
    single external third party additional extra proper standard official existing current aws
    amazon apache microsoft mandatory required automatic automated separate simple small quick
    little per"""
_EVERYWHERE = """january february march april june july august september october november december
    year month quarter project codebase code repo app application everything stack work team
    development system anything source file monorepo"""
# "Remove the unused X" tidies up and leaves X in use.
_SPARE = """unused old duplicate duplicated stale dead redundant extra flaky obsolete outdated
    leftover broken orphaned empty temporary temp second deprecated failing stray unnecessary
    commented"""

_EVERYDAY = """go rest requests request fetch moment express spaces space tabs tab black chef puppet
    nose react parcel rollup emotion bootstrap lambda swift node serial rocket fiber swarm clerk
    paddle karma recoil soap oracle yup stripe any angular rust ruby drizzle click remix prefect
    snowflake amplitude plausible root"""
# These compete for a slot, but are too common for a decision to be about them everywhere.
_GENERIC = "float double decimal integer cents cookie polling serial squash rebase"

# Spelled like names, but no more telling than any noun.
COMMON_ACRONYMS = words("api apis ui ci cd http sql css html cli url id pr qa os aws git io sdk ok")


class Knowledge:
    """The tables above as stems."""

    def __init__(self) -> None:
        self.hollow, self.about, self.vague, self.everywhere, self.spare = (
            frozenset(stems(text)) for text in (_HOLLOW, _ABOUT, _VAGUE, _EVERYWHERE, _SPARE)
        )
        self.parts, self.generic = frozenset(stems(_PARTS)), frozenset(stems(_GENERIC))
        self.everyday = frozenset(_EVERYDAY.split())  # names that are ordinary words too
        self.rivals: dict[str, set[str]] = {}
        self.neighbours: dict[str, set[str]] = {}
        self.slots: dict[str, set[str]] = {}
        self.broader: dict[str, set[str]] = {}
        self.spellings: dict[str, list[str]] = {}
        for spelling, name in ALIASES.items():
            self.spellings.setdefault(stem_of(name.split()[-1]), []).append(spelling)
        listed = (_BROADER + _RIVALS + _NEIGHBOURS).replace(":", "")
        self.words = dict(zip(stems(listed), listed.split(), strict=True))
        for slot, members in _rows(_RIVALS):
            _relate(self.rivals, members, members)
            _relate(self.neighbours, members, members)
            _relate(self.slots, members, slot)
            _relate(self.broader, members, slot[:1] if slot[0] in _KINDS else [])
        self.slot_words = {word for slot in self.slots.values() for word in slot}
        for members, _ in _rows(_NEIGHBOURS):
            _relate(self.neighbours, members, members)
        for general, instances in _rows(_BROADER):
            _relate(self.broader, instances, general)


# The slots that a decision can rule out whole, as in "no ORM".
_KINDS = ("orm", "queue", "cloud", "bundler", "analyt")


@cache
def known() -> Knowledge:
    return Knowledge()


@cache
def stem_of(word: str) -> str:
    if word[:1].isdigit() and "." in word:
        return word
    # The stemmer leaves the plural of JWT alone, since it finds no vowel.
    is_plural = len(word) > 3 and word[-1] == "s" and not set(word) & set("aeiouy")
    return word[:-1] if is_plural and word not in ("scss", "https") else stem(word) or word


def is_typo(word: str, meant: str) -> bool:
    """Two neighbouring letters are swapped, one is doubled or, in a long word, one is missing."""
    if abs(len(word) - len(meant)) > 1:
        return False
    at = next((i for i, (a, b) in enumerate(zip(word, meant, strict=False)) if a != b), None)
    if at is None:  # bundle is no typo of bundler
        return meant == word + "e" and len(word) > 4
    typed, right = word[at:], meant[at:]
    return (
        typed == right[:2][::-1] + right[2:]
        or typed == word[at - 1] + right
        or (typed == right[1:] and len(word) > 4)
    )


@cache
def respelled(word: str) -> str:
    """The known name that was meant by reddis or postgers, or else the word itself."""
    if len(word) < 6:
        return word
    alike = [name for name in _names_from(word[0]) if name[1:2] == word[1]]
    meant = (name for name in alike if is_typo(word, name) and stem_of(word) != stem_of(name))
    return word if word in alike else next(meant, word)


@cache
def _names_from(letter: str) -> list[str]:
    names = (*known().words.values(), *ALIASES)
    return [name for name in names if name[0] == letter and name not in known().everyday]


def _rows(table: str) -> list[tuple[list[str], list[str]]]:
    lines = (line.partition(":") for line in table.strip().splitlines())
    return [(stems(left), stems(right)) for left, _, right in lines]


def _relate(relation: dict[str, set[str]], keys: list[str], values: list[str]) -> None:
    for key in keys:
        relation.setdefault(key, set()).update(values)
