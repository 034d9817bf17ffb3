# Python. Names that start with a capital, such as DjangoRequest, are types that
# only these rules know. "self" is any instance of one of the project's classes.
python:
  types:
    - type: DjangoRequest()
      values: [django.http.HttpRequest(), django.http.request.HttpRequest(), rest_framework.request.Request(), self.request]
    - {type: StarletteRequest(), values: [fastapi|starlette.Request(), fastapi|starlette.requests.Request()]}
    - {type: Flask(), values: [flask|quart.Flask|Quart|Blueprint()]}
    - {type: FastAPI(), values: [fastapi.FastAPI|APIRouter()]}
    - {type: fastapi.responses, values: [starlette.responses]}
    - {type: flask.request, values: [quart.request]}
    - type: Database()
      values:
        - sqlite3|aiosqlite|psycopg|psycopg2|pymysql|MySQLdb|pyodbc|duckdb|asyncpg|aiomysql.connect|create_pool|Connection|Cursor()
        - mysql.connector.connect()
        - django.db.connection|connections
        - databases.Database()
        - Database().cursor|acquire()
    - {type: HTTPClient(), values: [requests|httpx, requests.Session|session(), httpx.Client|AsyncClient(), aiohttp.ClientSession()]}
    - type: pathlib.Path()
      values: [pathlib.PurePath|PosixPath(), operator.truediv(), pathlib.Path().resolve|absolute|joinpath|expanduser|with_suffix()]
    - {type: BrowserPage(), values: [.new_page(), playwright.sync_api|async_api.Page()]}
    - {type: Redis(), values: [redis.Redis|StrictRedis|from_url(), redis.asyncio.Redis|from_url(), redis.Redis.from_url()]}
    - {type: wtforms, values: [wtforms.fields]}
    - {type: os.path, values: [posixpath]}
    - {type: sqlalchemy, values: [sqlalchemy.sql, sqlalchemy.sql.expression, sqlmodel, flask_sqlalchemy.SQLAlchemy()]}
    - {type: Form(), values: [django.forms.Form|ModelForm(), rest_framework.serializers.Serializer|ModelSerializer()]}

  inert:
    - int|float|bool()
    - uuid.UUID()
    - decimal.Decimal()
    - datetime.date|datetime|time()
    - ipaddress.IPv4Address|IPv6Address()
    - enum.Enum|StrEnum|IntEnum()
    - typing|typing_extensions.Literal()
    - pydantic.PositiveInt|NonNegativeInt|StrictInt|conint|confloat|UUID4|IPvAnyAddress()
    - django.forms.IntegerField|FloatField|DecimalField|BooleanField|ChoiceField|TypedChoiceField|MultipleChoiceField|ModelChoiceField()
    - django.forms.DateField|DateTimeField|UUIDField|SlugField|RegexField|GenericIPAddressField()
    - wtforms.IntegerField|FloatField|DecimalField|BooleanField|DateField|DateTimeField|SelectField|SelectMultipleField|RadioField()
    - rest_framework.serializers.IntegerField|FloatField|BooleanField|ChoiceField|UUIDField|SlugField|RegexField|DateField|IPAddressField()

  handlers:
    - {decorators: [Flask().route|get|post|put|patch|delete|errorhandler, .route], inputs: route, returns: {kind: xss, when: text}}
    - decorators: [FastAPI().get|post|put|patch|delete|api_route]
      matches: HTMLResponse
      inputs: all
      returns: {kind: xss, when: text}
    - {decorators: [FastAPI().get|post|put|patch|delete|api_route], inputs: all}
    - {decorators: [.get|post|put|patch|delete], inputs: route}
    - {calls: [Flask().add_url_rule], inputs: route, returns: {kind: xss, when: text}}
    - {calls: [flask_restful|flask_restx.Api|Namespace().add_resource], inputs: route}
    - {functions: [form_valid], inputs: all, typed_by: form_class}
    - {functions: [get_success_url, get_redirect_url], returns: {kind: open-redirect}}
    - {calls: [FastAPI().add_api_route], inputs: all}
    - {calls: [django.urls.path|re_path, django.conf.urls.url], params: [DjangoRequest()], inputs: route}
    # Until its route is written, any argument of a view may come from the URL.
    - {signature: [request], files: ["**/views.py"], without: urls.py, params: [DjangoRequest()], inputs: unrouted}
    - {signature: [request], params: [DjangoRequest()]}

  sources:
    - values:
        - flask.request.args|form|values|json|cookies|files|view_args
        - flask.request.get_json()
        - flask_wtf.FlaskForm()
        - DjangoRequest().GET|POST|COOKIES|data|query_params
        - StarletteRequest().query_params|path_params|cookies
        - StarletteRequest().json|form()
      structured: true
    - {values: [flask.request.data|stream|query_string, flask.request.get_data(), DjangoRequest().body, StarletteRequest().body()]}
    # Django keeps only the base name of an upload.
    - {values: [DjangoRequest().FILES], except: [path-traversal], structured: true}
    - {values: [flask.request.headers, DjangoRequest().headers|META, StarletteRequest().headers], except: [open-redirect], structured: true}
    - {values: [flask.request.path|full_path|url, DjangoRequest().path|path_info], except: [open-redirect, ssrf]}

  sinks:
    - kind: sql-injection
      calls: [Database().execute|executemany|executescript|fetch|fetchrow|fetchval|fetch_all|fetch_one, sqlalchemy.text|literal_column]
      args: [0, query, sql]
    - {kind: sql-injection, calls: [.execute|executemany|executescript|fetch|fetchrow|fetchval|fetch_all|fetch_one|raw], args: [0, query, sql], when: sql}
    - {kind: sql-injection, calls: [.exec_driver_sql, .objects.raw, django.db.models.expressions.RawSQL, pandas.read_sql|read_sql_query, psycopg|psycopg2.sql.SQL]}
    - {kind: sql-injection, calls: [.extra], args: [where, tables], when: deep}
    - {kind: command-injection, calls: [os.system|popen, subprocess.getoutput|getstatusoutput, asyncio.create_subprocess_shell, .exec_command], args: [0, cmd, command]}
    - {kind: command-injection, calls: [subprocess.run|call|check_call|check_output|Popen, asyncio.create_subprocess_exec], when: argv}
    - kind: code-evaluation
      calls: [eval|exec|compile, builtins.eval|exec, flask.render_template_string, django.template.Template, jinja2.Template, jinja2.Environment().from_string, mako.template.Template]
      args: [0, source]
    - {kind: code-evaluation, calls: [BrowserPage().evaluate|evaluate_handle|wait_for_function, Redis().eval|register_script]}
    - {kind: code-evaluation, calls: [.find|find_one|count_documents|update_one|update_many|delete_one|delete_many], args: [$where]}
    - kind: path-traversal
      calls:
        - open
        - io|codecs|aiofiles|gzip|os.open
        - os.remove|unlink|rmdir|listdir|scandir|mkdir|makedirs
        - shutil.rmtree
        - flask.send_file|send_from_directory
        - fastapi.responses.FileResponse
      args: [0, file, path_or_file, directory]
    - {kind: path-traversal, calls: [fastapi.responses.FileResponse], args: [path]}
    - {kind: path-traversal, calls: [os.rename|replace, shutil.copy|copy2|copyfile|copytree|move], args: [0, 1]}
    - {kind: path-traversal, calls: [pathlib.Path().open|unlink|iterdir|mkdir|rmdir|touch, .read_text|read_bytes|write_text|write_bytes], args: [receiver]}
    - kind: path-traversal
      calls: [PIL.Image.open, pandas.read_csv|read_excel|read_parquet|read_pickle, joblib|numpy|torch.load, zipfile.ZipFile, tarfile.open]
      when: path
    - {kind: path-traversal, calls: [.save], when: upload}
    - {kind: ssrf, calls: [HTTPClient().get|post|put|patch|delete|head, urllib.request.urlopen|urlretrieve, .goto, http.client.HTTPConnection|HTTPSConnection], args: [0, url], doubted_by: &transport [transport, mounts, mount, connector]}
    - {kind: ssrf, calls: [HTTPClient().request|stream, urllib3.request, urllib3.PoolManager().request], args: [1, url], doubted_by: *transport}
    - {kind: xss, calls: [flask.make_response|Response, django.http.HttpResponse|HttpResponseNotFound|HttpResponseBadRequest|HttpResponseForbidden], args: [0, content, response], when: text}
    - {kind: xss, calls: [fastapi.responses.HTMLResponse], args: [0, content]}
    - {kind: xss, calls: [fastapi.Response, fastapi.responses.Response], args: [0, content], when: html}
    - {kind: xss, calls: [markupsafe|flask.Markup], harmless_with: [unescape, striptags]}
    - {kind: xss, calls: [django.utils.safestring.mark_safe|SafeString, django.utils.html.mark_safe|format_html]}
    - kind: open-redirect
      calls:
        - flask.redirect
        - werkzeug.utils.redirect
        - django.shortcuts.redirect
        - django.http.HttpResponseRedirect|HttpResponsePermanentRedirect
        - fastapi.responses.RedirectResponse
      args: [0, location, url, to, redirect_to]
    - kind: unsafe-deserialisation
      calls: [pickle|cPickle|_pickle|dill|cloudpickle|marshal.loads|load|Unpickler, jsonpickle.decode, joblib.load, pandas.read_pickle, yaml.unsafe_load|unsafe_load_all]
    - {kind: unsafe-deserialisation, calls: [yaml.load|load_all], unless: SafeLoader|BaseLoader}
    - {kind: unsafe-deserialisation, calls: [torch|numpy.load], matches: 'weights_only=false|allow_pickle=true'}

  effects:
    - effect: same
      calls:
        - .strip|lstrip|rstrip|lower|upper|casefold|encode|decode|read|copy|to_dict|dict|model_dump|geturl|as_posix
        - str|bytes|dict|list|tuple|set|frozenset|sorted|reversed|iter
        - json.loads|load
        - io.BytesIO|StringIO
        - contextlib.closing
        - textwrap.dedent
        - os.fspath
        - os.path.expanduser
        - urllib.parse.urlparse|urlsplit|urljoin
        - urllib.request.Request
        - asyncio.create_task|wait_for
    - {effect: derive, calls: [repr|next, shlex.split, os.path.dirname|split|commonpath|commonprefix, zlib|gzip.decompress, bytes.fromhex]}
    # Without extensions, Markdown keeps the HTML that is in it.
    - {effect: derive, calls: [markdown|markdown2.markdown], unless: ','}
    - {effect: decode, calls: [base64.b64decode|urlsafe_b64decode, binascii.unhexlify, urllib.parse.unquote|unquote_plus|parse_qs, html.unescape]}
    - {effect: wrap, calls: [.as_view|as_manager, asgiref.sync.sync_to_async, django.views.decorators.csrf.csrf_exempt, string.Template]}
    - {effect: partial, calls: [functools.partial]}
    - {effect: path, calls: [os.path.join, pathlib.Path|PurePath|PosixPath, operator.truediv, .joinpath, pathlib.Path().absolute|expanduser]}
    - {effect: normalise, calls: [os.path.abspath|realpath|normpath|relpath, pathlib.Path().resolve]}
    - {effect: format, calls: [operator.mod]}
    - {effect: braces, calls: [.format]}
    - {effect: concat, calls: [.substitute|safe_substitute]}
    - {effect: split, calls: [os.path.splitext]}
    - {effect: split, calls: [.split], matches: '\.split\("."\)$'}
    - {effect: split, calls: [.rsplit], matches: '\.rsplit\(".", 1\)$'}
    - {effect: join, calls: [.join]}
    - {effect: append, calls: [.append|extend|add|update|write]}
    - {effect: get, calls: [.get|getlist|pop, getattr]}
    - {effect: zip, calls: [zip]}
    - {effect: pairs, calls: [dict]}
    - {effect: keys, calls: [.keys]}
    - {effect: values, calls: [.values]}
    - {effect: entries, calls: [.items]}
    - {effect: enumerate, calls: [enumerate]}
    - {effect: map, calls: [map]}
    - {effect: filter, calls: [filter]}
    - {effect: every, calls: [all, any]}
    - {effect: invoke, calls: [asyncio.to_thread, .run_in_executor|add_task|submit, fastapi|starlette.concurrency.run_in_threadpool]}
    - {effect: prefix, calls: [.startswith]}
    - {effect: suffix, calls: [.endswith]}
    - {effect: regex, calls: [re.compile]}
    - {effect: match, calls: [re.match|fullmatch|search, .match|fullmatch|search]}
    - {effect: replace, calls: [.replace]}
    - {effect: substitute, calls: [re.sub, re.compile().sub]}
    - {effect: probe, calls: [isinstance]}
    - {effect: is-object, calls: [isinstance], unless: ', .*\b(str|bytes)\b'}
    - {effect: is-text, calls: [isinstance], matches: ', str\)$'}
    - {effect: exit, calls: [flask.abort, werkzeug.exceptions.abort, flask_restful.abort, sys.exit]}
    - {effect: inert, calls: [wtforms.StringField|HiddenField], matches: '\b(Regexp|AnyOf|UUID|IPAddress)\('}
    - {effect: checked, calls: [httpx.Client|AsyncClient, aiohttp.ClientSession], matches: '\b(transport|mounts|connector)='}
    - {effect: checked, calls: [pydantic.AfterValidator|BeforeValidator|PlainValidator|WrapValidator]}
    - {effect: probe, calls: [os.path.exists|isfile|isdir, os.access, pathlib.Path().exists, .is_file|is_dir]}
    - {effect: depend, calls: [fastapi.Depends|Security]}
    - {effect: inert, calls: [fastapi.Query|Path|Body|Form|Header|Cookie, pydantic.Field|constr|StringConstraints], matches: '\b(pattern|regex)='}

  sanitisers:
    - calls:
        - int|float|bool|len|hash|abs|round|ord|hasattr|type
        - uuid.UUID
        - decimal.Decimal
        - ipaddress.ip_address|ip_network|IPv4Address|IPv6Address
        - datetime.date|datetime.fromisoformat|strptime
        - base64.b64encode|urlsafe_b64encode
        - hashlib.md5|sha1|sha256|sha512
        - .hexdigest|hex|count|index|find|is_valid
        - werkzeug.utils.secure_filename
        - django.utils.text.slugify|get_valid_filename
        - slugify.slugify
    - {calls: [.get|getlist], matches: 'type=(int|float|bool)\)$'}
    - {calls: [html|markupsafe|flask|jinja2.escape, django.utils.html.escape|conditional_escape|escapejs, bleach|nh3.clean], kinds: [xss]}
    - {calls: [flask.render_template|jsonify, django.shortcuts.render, django.template.loader.render_to_string]}
    - {values: [Form().errors], kinds: [xss]}
    - {calls: [.lstrip], matches: '\("/', kinds: [open-redirect]}
    - {calls: [shlex|pipes.quote, shlex.join], kinds: [command-injection]}
    - {calls: [os.path.basename, werkzeug.utils|security.safe_join, flask.safe_join, django.utils._os.safe_join], kinds: [path-traversal]}
    - {values: [pathlib.Path().name|stem|suffix], kinds: [path-traversal]}
    - {calls: [urllib.parse.quote|quote_plus|urlencode, django.utils.http.urlencode, .urlencode], kinds: [xss, ssrf, open-redirect, sql-injection, command-injection]}
    - {calls: [flask.url_for, django.urls.reverse|reverse_lazy, .url_for]}
    - {calls: [psycopg|psycopg2.sql.Identifier|Literal, .quote_name|quote_ident|escape_string], kinds: [sql-injection]}

  guards:
    - {calls: [.isdigit|isdecimal|isnumeric|isalnum|isalpha|isidentifier|issubset|issuperset]}
    - {calls: [.difference], when: "false"}
    - {calls: [isinstance], matches: ', \[?(int|float|bool)(, (int|float))?\]?\)$'}
    - {calls: [int|float, uuid.UUID, ipaddress.ip_address|ip_network|IPv4Address|IPv6Address, django.core.validators.validate_slug|validate_ipv46_address], when: returns}
    - {calls: [.is_relative_to], kinds: [path-traversal]}
    - {calls: [.relative_to], kinds: [path-traversal], when: returns}
    - {calls: [django.utils.http.url_has_allowed_host_and_scheme|is_safe_url], kinds: [open-redirect, ssrf]}

  checks:
    - {rule: tls-check-disabled, settings: [verify_ssl, check_hostname], matches: '=false$'}
    - {rule: tls-check-disabled, calls: [HTTPClient().get|post|put|patch|delete|head|request, httpx.Client|AsyncClient], matches: '\b(verify|ssl)=false'}
    - {rule: tls-check-disabled, settings: [verify_mode, cert_reqs], matches: CERT_NONE}
    - {rule: tls-check-disabled, calls: [ssl._create_unverified_context]}
    - {rule: weak-password-hash, calls: [hashlib.md5|sha1|sha256|new], matches: '(?i)passw|pwd'}
    - {rule: unverified-token, settings: [verify_signature], matches: '=false$'}
    - {rule: weak-cipher, calls: [Crypto|Cryptodome.Cipher.DES|ARC4.new, cryptography.hazmat.primitives.ciphers.modes.ECB]}
    - {rule: debug-server, calls: [Flask().run], matches: debug=true}
