# Python. Names that start with a capital, such as DjangoRequest, are types that
# only these rules know. "self" is any instance of one of the project's classes.
python:
  types:
    - type: DjangoRequest()
      values: [django.http.HttpRequest(), django.http.request.HttpRequest(), rest_framework.request.Request(), self.request]
    - {type: StarletteRequest(), values: [fastapi|starlette.Request(), fastapi|starlette.requests.Request(), Socket()]}
    - {type: Socket(), values: [fastapi.WebSocket(), fastapi|starlette.websockets.WebSocket()]}
    - {type: Flask(), values: [flask|quart.Flask|Quart|Blueprint(), flask.current_app]}
    - {type: FastAPI(), values: [fastapi.FastAPI|APIRouter()]}
    - {type: fastapi.responses, values: [starlette.responses]}
    - {type: flask.request, values: [quart.request]}
    - {type: flask.Response, values: [Flask().response_class, werkzeug.Response, werkzeug.wrappers.Response]}
    - {type: django.http, values: [django.http.response]}
    - {type: Outgoing(), values: [flask.Response|make_response(), django.http.HttpResponse(), fastapi.Response(), fastapi.responses.Response()]}
    - type: Templates()
      values:
        - jinja2.Environment()
        - jinja2.nativetypes.NativeEnvironment()
        - Flask().jinja_env
        - fastapi|starlette.templating.Jinja2Templates().env
        - django.template.Engine()
        - django.template.engines
    - type: Database()
      values:
        - sqlite3|aiosqlite|psycopg|psycopg2|pymysql|MySQLdb|pyodbc|duckdb|asyncpg|aiomysql|aiopg|oracledb|cx_Oracle|pymssql|mariadb.connect|create_pool|Connection|Cursor()
        - mysql|snowflake.connector.connect()
        - psycopg_pool.ConnectionPool|AsyncConnectionPool().connection()
        - clickhouse_driver.Client()
        - django.db.connection|connections
        - databases.Database()
        - Database().cursor|acquire()
    - {type: HTTPClient(), values: [requests|httpx, requests.Session|session(), httpx.Client|AsyncClient(), aiohttp.ClientSession()]}
    - {type: HTTPClient(), values: [curl_cffi.requests, cloudscraper.create_scraper(), requests_html.HTMLSession(), requests_cache.CachedSession()]}
    - {type: WebDriver(), values: [selenium.webdriver.Chrome|Firefox|Edge|Remote()]}
    - {type: DataFrame(), values: [pandas.DataFrame|read_csv|read_excel|read_json|read_parquet|read_sql(), DataFrame().copy|dropna|fillna()]}
    - {type: Picture(), values: [PIL.Image.open|new|fromarray|Image(), Picture().convert|resize|rotate|crop|copy|filter()]}
    - type: pathlib.Path()
      values: [pathlib.PurePath|PosixPath(), operator.truediv(), pathlib.Path().resolve|absolute|joinpath|expanduser|with_suffix()]
    - {type: pathlib.Path(), values: [pathlib.Path.home|cwd(), pathlib.Path().parent]}
    - {type: BrowserPage(), values: [.new_page(), playwright.sync_api|async_api.Page()]}
    - {type: Redis(), values: [redis.Redis|StrictRedis|from_url(), redis.asyncio.Redis|from_url(), redis.Redis.from_url()]}
    - {type: wtforms, values: [wtforms.fields]}
    - {type: os.path, values: [posixpath]}
    - {type: sqlalchemy, values: [sqlalchemy.sql, sqlalchemy.sql.expression, sqlmodel, flask_sqlalchemy.SQLAlchemy()]}
    - {type: Form(), values: [django.forms.Form|ModelForm(), rest_framework.serializers.Serializer|ModelSerializer|HyperlinkedModelSerializer()]}
    - {type: Model(), values: [pydantic.BaseModel(), sqlmodel.SQLModel()]}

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
    - rest_framework.serializers.DecimalField|DateTimeField|TimeField|DurationField|MultipleChoiceField()
    - rest_framework.serializers.PrimaryKeyRelatedField|SlugRelatedField|HyperlinkedRelatedField|HiddenField|ReadOnlyField|SerializerMethodField()

  handlers:
    - {decorators: [Flask().route|get|post|put|patch|delete|errorhandler, .route], inputs: route, returns: {kind: xss, when: text}}
    - decorators: [FastAPI().get|post|put|patch|delete|api_route]
      matches: HTMLResponse
      inputs: all
      returns: {kind: xss, when: text}
    - {decorators: [FastAPI().get|post|api_route], matches: 'response_class=[\w.]*RedirectResponse', inputs: all, returns: {kind: open-redirect}}
    - {decorators: [FastAPI().get|post|api_route], matches: 'response_class=[\w.]*FileResponse', inputs: all, returns: {kind: path-traversal}}
    - {decorators: [FastAPI().get|post|put|patch|delete|head|options|api_route|websocket], inputs: all}
    - {decorators: [.get|post|put|patch|delete], inputs: route}
    - {calls: [Flask().add_url_rule], inputs: route, returns: {kind: xss, when: text}}
    - {calls: [flask_restful|flask_restx.Api|Namespace().add_resource], inputs: route}
    - {functions: [form_valid], inputs: all, typed_by: form_class}
    - {functions: [perform_create, perform_update], inputs: all, typed_by: serializer_class}
    - {functions: [create], signature: [validated_data], inputs: all, typed_by: self}
    - {functions: [update], signature: [instance, validated_data], params: [Stored()], inputs: all, typed_by: self}
    - {functions: [get_success_url, get_redirect_url], returns: {kind: open-redirect}}
    - {calls: [FastAPI().add_api_route|add_api_websocket_route], inputs: all}
    - {calls: [django.urls.path|re_path, django.conf.urls.url], params: [DjangoRequest()], inputs: route}
    - {signature: [request, call_next], params: [StarletteRequest()]}
    # Until its route is written, any argument of a view may come from the URL.
    - {signature: [request], files: ["**/views.py"], without: urls.py, params: [DjangoRequest()], inputs: unrouted}
    - {signature: [request], params: [DjangoRequest()]}
    - {signature: [req], files: ["**/views.py", "**/views/*.py"], params: [DjangoRequest()]}

  sources:
    - values:
        - flask.request.args|form|values|json|cookies|files|view_args|authorization
        - flask.request.get_json()
        - flask_wtf.FlaskForm()
        - DjangoRequest().GET|POST|COOKIES|data|query_params
        - StarletteRequest().query_params|path_params|cookies
        - StarletteRequest().json|form()
        - Socket().receive_json()
      structured: true
    - {values: [flask.request.data|stream|query_string, flask.request.get_data(), DjangoRequest().body, StarletteRequest().body()]}
    - {values: [DjangoRequest().read|readlines(), DjangoRequest().stream, StarletteRequest().stream(), Socket().receive_text|receive_bytes|iter_text|iter_json()]}
    # Django keeps only the base name of an upload.
    - {values: [DjangoRequest().FILES], except: [path-traversal], structured: true}
    - {values: [flask.request.headers, DjangoRequest().headers|META, StarletteRequest().headers], except: [open-redirect], structured: true}
    - {values: [flask.request.path|full_path|url, DjangoRequest().path|path_info], except: [open-redirect, ssrf]}
    - {values: [flask.request.referrer|user_agent|access_route|content_type], except: [open-redirect]}
    - {values: [flask.request.host, DjangoRequest().get_full_path(), StarletteRequest().url.path|query], except: [open-redirect, ssrf, xss, path-traversal]}

  sinks:
    - kind: sql-injection
      calls: [Database().execute|executemany|executescript|fetch|fetchrow|fetchval|fetch_all|fetch_one, sqlalchemy.text|literal_column]
      args: [0, query, sql]
    - {kind: sql-injection, calls: [.execute|executemany|executescript|fetch|fetchrow|fetchval|fetch_all|fetch_one|raw], args: [0, query, sql], when: sql}
    - {kind: sql-injection, calls: [.exec_driver_sql, .objects.raw, django.db.models.expressions.RawSQL, pandas.read_sql|read_sql_query, psycopg|psycopg2.sql.SQL], args: [0, sql]}
    - {kind: sql-injection, calls: [peewee.SQL, sqlalchemy.DDL, polars.read_database, duckdb.sql|query|execute], args: [0, query]}
    - {kind: sql-injection, calls: [django.db.models.Func], args: [template, function]}
    - kind: sql-injection
      calls: [.query|sql|execute|execute_sql|execute_query|execute_query_dict|fetch_val|query_raw|execute_raw|copy_expert, neo4j.GraphDatabase.driver().session().run]
      args: [0, query, statement]
      when: sql
    - {kind: sql-injection, calls: [.extra], args: [select, where, tables], when: deep}
    - {kind: command-injection, calls: [os.system|popen, subprocess.getoutput|getstatusoutput, asyncio.create_subprocess_shell, .exec_command], args: [0, cmd, command]}
    - {kind: command-injection, calls: [subprocess.run|call|check_call|check_output|Popen, asyncio.create_subprocess_exec], when: argv}
    - {kind: command-injection, calls: [os.execl|execlp|execv|execve|execvp|execvpe|posix_spawn, pty.spawn, pexpect.run|spawn, anyio.run_process], when: argv}
    - {kind: command-injection, calls: [os.spawnl|spawnlp|spawnv|spawnvp], args: [1], when: argv}
    - {kind: command-injection, calls: [subprocess.run|call|check_call|check_output|Popen], args: [executable]}
    - {kind: command-injection, calls: [anyio.run_process], matches: '^[\w.]+\("'}
    - {kind: command-injection, calls: [sh.sh|bash], matches: '\("-c", ', args: [1]}
    - {kind: command-injection, calls: [fabric.Connection().run|sudo|local, invoke.run|sudo, asyncssh.connect().run, netmiko.ConnectHandler().send_command]}
    - kind: code-evaluation
      calls: [eval|exec|compile, builtins.eval|exec, flask.render_template_string|stream_template_string, django|mako|tornado.template.Template, jinja2.Template, Templates().from_string]
      args: [0, source]
    - {kind: code-evaluation, calls: [BrowserPage().evaluate|evaluate_handle|wait_for_function, Redis().eval|register_script]}
    - {kind: code-evaluation, calls: [pandas.eval, DataFrame().query|eval, numexpr.evaluate, sympy.sympify|parse_expr, sympy.parsing.sympy_parser.parse_expr]}
    - {kind: code-evaluation, calls: [runpy.run_path|run_module, timeit.timeit, js2py.eval_js, WebDriver().execute_script|execute_async_script]}
    - {kind: code-evaluation, calls: [.find|find_one|count_documents|update_one|update_many|delete_one|delete_many], args: [$where]}
    - kind: path-traversal
      calls:
        - open
        - io|codecs|aiofiles|gzip|os|shelve.open
        - os.remove|unlink|rmdir|removedirs|listdir|scandir|walk|mkdir|makedirs|chmod|chown|truncate
        - aiofiles.os.remove|unlink|rmdir|listdir|mkdir|makedirs
        - anyio.open_file
        - glob.glob|iglob
        - cv2.imread|imwrite
        - zipfile.ZipFile().write|extractall
        - tarfile.open().add|extractall
        - Flask().open_resource|open_instance_resource
        - werkzeug.utils.send_file
        - shutil.rmtree
        - flask.send_file|send_from_directory
        - fastapi.responses.FileResponse
      args: [0, file, path_or_file, directory]
    - {kind: path-traversal, calls: [fastapi.responses.FileResponse], args: [path]}
    - {kind: path-traversal, calls: [os.rename|replace|symlink|link, shutil.copy|copy2|copyfile|copytree|move|unpack_archive], args: [0, 1, src, dst, extract_dir]}
    - {kind: path-traversal, calls: [shutil.make_archive], args: [0, 2, root_dir]}
    - {kind: path-traversal, calls: [pathlib.Path().rename|symlink_to], args: [receiver, 0]}
    - {kind: path-traversal, calls: [django.core.files.storage.FileSystemStorage, django.views.static.serve], args: [location, document_root]}
    - {kind: path-traversal, calls: [pathlib.Path().open|unlink|iterdir|mkdir|rmdir|touch|glob|rglob|chmod, .read_text|read_bytes|write_text|write_bytes], args: [receiver]}
    - kind: path-traversal
      calls:
        - PIL.Image.open
        - Picture().save
        - pandas|polars.read_csv|read_excel|read_json|read_parquet|read_pickle|read_table|read_feather
        - .to_csv|to_excel|to_parquet|to_pickle|savefig
        - joblib|numpy|torch.load
        - numpy.save|loadtxt|savetxt|genfromtxt
        - zipfile.ZipFile
        - tarfile|bz2|lzma|fitz|pymupdf|pdfplumber.open
        - pypdf|PyPDF2.PdfReader
        - openpyxl.load_workbook
        - openpyxl.Workbook|load_workbook().save
        - docx.Document
        - docx.Document().save
        - lxml.etree.parse
        - xml.etree.ElementTree.parse
        - sqlite3.connect
      when: path
    - {kind: path-traversal, calls: [.save], when: upload}
    - {kind: ssrf, calls: [HTTPClient().get|post|put|patch|delete|head|options|ws_connect, urllib.request.urlopen|urlretrieve, .goto, http.client.HTTPConnection|HTTPSConnection], args: [0, url], doubted_by: &transport [transport, mounts, mount, connector]}
    - {kind: ssrf, calls: [HTTPClient().request|stream|build_request|Request, aiohttp|urllib3.request, urllib3.PoolManager().request|urlopen], args: [1, url], doubted_by: *transport}
    - {kind: ssrf, calls: [httpx.Client|AsyncClient, aiohttp.ClientSession], args: [base_url], doubted_by: [transport, mounts, connector, event_hooks]}
    - {kind: ssrf, calls: [httplib2.Http().request, WebDriver().get, pdfkit|imgkit.from_url, websockets.connect, ftplib.FTP, git.Repo.clone_from], args: [0, url]}
    - {kind: ssrf, calls: [weasyprint.HTML], args: [url], doubted_by: [url_fetcher]}
    - {kind: ssrf, calls: [urllib.request.build_opener().open], doubted_by: [HTTPHandler, HTTPSHandler, HTTPConnection]}
    - {kind: ssrf, calls: [feedparser.parse], matches: '(?i)ur[li]"?[\])]+$'} # It also takes a feed's content.
    - {kind: ssrf, calls: [pycurl.Curl().setopt], matches: '\.URL, ', args: [1]}
    - {kind: ssrf, calls: [socket.create_connection, socket.socket().connect|connect_ex], args: ["0.0"]}
    - {kind: xss, calls: [flask.make_response|Response, django.http.HttpResponse|HttpResponseNotFound|HttpResponseBadRequest|HttpResponseForbidden], args: [0, content, response], when: text}
    - {kind: xss, calls: [Flask().make_response, django.http.HttpResponseServerError|HttpResponseGone|StreamingHttpResponse, Outgoing().write|set_data], when: text}
    - {kind: xss, calls: [fastapi.responses.HTMLResponse], args: [0, content]}
    - {kind: xss, calls: [fastapi.Response, fastapi.responses.Response|StreamingResponse], args: [0, content], when: html}
    - {kind: xss, calls: [markupsafe|flask.Markup], harmless_with: [unescape, striptags]}
    - {kind: xss, calls: [django.utils.safestring.mark_safe|SafeString, django.utils.html.mark_safe|format_html]}
    - kind: open-redirect
      calls:
        - flask.redirect
        - Flask().redirect
        - werkzeug.utils.redirect
        - django.shortcuts.redirect
        - django.http.HttpResponseRedirect|HttpResponsePermanentRedirect
        - fastapi.responses.RedirectResponse
      args: [0, location, url, to, redirect_to]
    - kind: open-redirect
      calls: [flask|fastapi.Response, fastapi.responses.Response, fastapi.HTTPException, django.http.HttpResponse, rest_framework.response.Response]
      matches: '(\(|, |=|HTTP_)30\d'
      args: [headers.Location, headers.location]
    - {kind: open-redirect, calls: [Outgoing().Location=, Outgoing().headers.Location=|location=]}
    - kind: unsafe-deserialisation
      calls: [pickle|cPickle|_pickle|dill|cloudpickle|marshal.loads|load|Unpickler, jsonpickle.decode|loads, joblib.load, pandas.read_pickle, yaml.unsafe_load|unsafe_load_all]
    - {kind: unsafe-deserialisation, calls: [yaml.load|load_all], args: [0, stream], unless: SafeLoader|BaseLoader}
    - {kind: unsafe-deserialisation, calls: [torch|numpy.load], args: [0, f, file], matches: 'weights_only=false|allow_pickle=true'}

  effects:
    - effect: same
      calls:
        - .strip|lstrip|rstrip|lower|upper|casefold|encode|decode|read|copy|to_dict|dict|model_dump|geturl|as_posix
        - str|bytes|bytearray|dict|list|tuple|set|frozenset|sorted|reversed|iter
        - str.strip|lower|upper
        - typing.cast
        - copy.copy|deepcopy
        - collections.OrderedDict|deque
        - io.BytesIO|StringIO|TextIOWrapper
        - django.utils.encoding.force_str|force_bytes|smart_str
        - django.utils.translation.gettext|gettext_lazy
        - fastapi.encoders.jsonable_encoder
        - contextlib.closing
        - textwrap.dedent|indent|fill
        - os.fspath
        - os.path.expanduser|expandvars|normcase
        - urllib.parse.urlparse|urlsplit|urljoin
        - urllib.request.Request
        - asyncio.create_task|ensure_future|wait_for|shield|run
    - {effect: json, calls: [json|orjson|ujson|simplejson|tomllib.loads|load, yaml.safe_load, ast.literal_eval]}
    - {effect: derive, calls: [repr|next, shlex.split, os.path.dirname|commonpath|commonprefix, zlib|gzip|bz2|lzma.decompress, gzip.GzipFile, bytes.fromhex]}
    - {effect: derive, calls: [textwrap.shorten, unicodedata.normalize, subprocess.list2cmdline]}
    - {effect: structure, calls: [csv.reader|DictReader, xmltodict.parse, xml.etree.ElementTree.fromstring, lxml.etree.fromstring, defusedxml.ElementTree.fromstring]}
    - {effect: structure, calls: [re.split], matches: '\("([,;| *+\[\]]|\\\\[sn])+", '}
    - {effect: derive, calls: [django.utils.html.linebreaks], unless: ','}
    - {effect: wrap, calls: [httpx|yarl.URL], unless: '[,=]'}
    # Without extensions, Markdown keeps the HTML that is in it.
    - {effect: derive, calls: [markdown|markdown2.markdown], unless: ','}
    - {effect: decode, calls: [base64.b64decode|urlsafe_b64decode, binascii.unhexlify, urllib.parse.unquote|unquote_plus|parse_qs|parse_qsl, html.unescape]}
    - {effect: decode, calls: [base64.decodebytes|standard_b64decode|b32decode|b85decode, binascii.a2b_base64, codecs.decode, django.utils.http.urlsafe_base64_decode]}
    - {effect: wrap, calls: [.as_view|as_manager, asgiref.sync.sync_to_async, django.views.decorators.csrf.csrf_exempt, string.Template, django.shortcuts.resolve_url]}
    - {effect: partial, calls: [functools.partial]}
    - {effect: path, calls: [os.path.join, pathlib.Path|PurePath|PosixPath, operator.truediv, .joinpath, pathlib.Path().absolute|expanduser]}
    - {effect: normalise, calls: [os.path.abspath|realpath|normpath|relpath, pathlib.Path().resolve]}
    - {effect: format, calls: [operator.mod]}
    - {effect: braces, calls: [.format]}
    - {effect: concat, calls: [.substitute|safe_substitute]}
    - {effect: split, calls: [os.path.split|splitext]}
    - {effect: split, calls: [.split], matches: '\.split\("."\)$'}
    - {effect: split, calls: [.rsplit], matches: '\.rsplit\(".", 1\)$'}
    - {effect: join, calls: [.join]}
    - {effect: append, calls: [.append|extend|add|update|write]}
    - {effect: append, calls: [.insert], matches: '\.insert\(\d+, '}
    - {effect: prepend, calls: [.insert], matches: '\.insert\(0, '}
    - {effect: list, calls: [asyncio.gather]}
    - {effect: chain, calls: [itertools.chain]}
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
    - {effect: invoke, calls: [asyncio.to_thread, anyio.to_thread.run_sync, .run_in_executor|add_task|submit, fastapi|starlette.concurrency.run_in_threadpool]}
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
    - {effect: serializer, calls: [self.get_serializer], matches: '\bdata='}
    # An upload has only a base name, and the others allow less than any text.
    - {effect: checked, calls: [rest_framework.serializers.FileField|ImageField|FilePathField|EmailField]}
    - {effect: checked, calls: &text-fields [rest_framework.serializers.CharField|URLField|ListField|DictField|JSONField], matches: '\b(validators|source)='}
    - {effect: checked, calls: [django.forms.CharField|URLField|JSONField], matches: '\bvalidators='}
    - {effect: inert, calls: *text-fields, matches: '\bread_only=true'}
    - {effect: inert, calls: [rest_framework.serializers.ListField|DictField], matches: '\bchild=[\w.]*(Integer|Float|Decimal|Boolean|Choice|UUID|Slug|Regex|Related)Field'}
    - {effect: inert, calls: [dataclasses.field], matches: '\binit=false'}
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
    - {calls: [xml.sax.saxutils.escape|quoteattr, django.utils.html.json_script, django.utils.encoding.iri_to_uri, jinja2.utils.htmlsafe_json_dumps], kinds: [xss]}
    - {calls: [flask.render_template|jsonify, django.shortcuts.render, django.template.loader.render_to_string]}
    - {values: [Form().errors], kinds: [xss]}
    - {values: [rest_framework.serializers.Serializer|ModelSerializer|HyperlinkedModelSerializer().instance]} # It is the stored record.
    - {calls: [.lstrip], matches: '\("/', kinds: [open-redirect]}
    - {calls: [shlex|pipes.quote, shlex.join], kinds: [command-injection]}
    - {calls: [os.path.basename, werkzeug.utils|security.safe_join, flask.safe_join, django.utils._os.safe_join, pathvalidate.sanitize_filename], kinds: [path-traversal]}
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
