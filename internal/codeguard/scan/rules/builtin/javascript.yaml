# JavaScript and TypeScript. Names that start with a capital, such as Incoming,
# are types that only these rules know.
javascript:
  types:
    - {type: Incoming(), values: [express.Request(), fastify.FastifyRequest(), next.NextApiRequest()]}
    - {type: Incoming(), values: [PageContext().req, ProcedureCall().ctx.req, Incoming().raw]}
    - type: Outgoing()
      values: [express.Response(), next.NextApiResponse(), http.ServerResponse(), PageContext().res, ProcedureCall().ctx.res, Reply().raw]
    - {type: Outgoing(), values: [Outgoing().status|type|contentType|set|header|setHeader|cookie|writeHead|append()]}
    - {type: Reply(), values: [fastify.FastifyReply(), Reply().code|status|type|header|headers|setCookie()]}
    - {type: WebRequest(), values: [next/server.NextRequest()]}
    - {type: PageContext(), values: [next.GetServerSidePropsContext()]}
    - type: Router()
      values: [express(), express.Router|Express|Application(), Router().route|get|post|put|patch|delete|all|use()]
    - {type: Fastify(), values: [fastify(), fastify.fastify|Fastify|FastifyInstance()]}
    - {type: fs, values: [fs/promises, fs.promises, fs-extra, graceful-fs]}
    - {type: path, values: [path.posix|win32, path/posix]}
    - {type: axios, values: [axios.create(), axios.AxiosInstance()]}
    - {type: fetch, values: [node-fetch|cross-fetch|isomorphic-fetch, undici.fetch, globalThis.fetch, ofetch.ofetch|$fetch]}
    - {type: lodash, values: [lodash-es, underscore]}
    - {type: URL, values: [url.URL]}
    - {type: URLSearchParams, values: [url.URLSearchParams]}
    - type: Database()
      values:
        - pg.Pool|Client|PoolClient()
        - mysql|mysql2|mysql2/promise.createPool|createConnection|Pool|Connection|PoolConnection()
        - mariadb.createPool|createConnection()
        - sqlite3.Database()
        - sqlite3.verbose().Database()
        - sqlite.open|Database|DatabaseSync()
        - better-sqlite3()
        - better-sqlite3.Database()
        - mssql.connect|Request|ConnectionPool()
        - sequelize()
        - sequelize.Sequelize()
        - typeorm.DataSource|EntityManager|QueryRunner|getConnection|getManager()
        - bun:sqlite.Database()
        - knex()
        - knex.knex|Knex()
        - Database().connect|getConnection|promise|request()
    - type: QueryBuilder()
      values:
        - .createQueryBuilder()
        - QueryBuilder().select|addSelect|from|where|andWhere|orWhere|having|orderBy|addOrderBy|groupBy|take|skip|limit|offset()
        - QueryBuilder().leftJoin|innerJoin|leftJoinAndSelect|innerJoinAndSelect|setParameter|setParameters|update|set|delete()
    - {type: BrowserPage(), values: [.newPage(), puppeteer|puppeteer-core|playwright|playwright-core.Page()]}
    - {type: Redis(), values: [ioredis(), ioredis.Redis|Cluster(), redis.createClient(), "@upstash/redis.Redis()"]}
    - {type: Upload(), values: [Incoming().file|files|parts|saveRequestFiles(), "@fastify/multipart.MultipartFile()"]}
    - {type: DOMPurify, values: [dompurify, dompurify(), isomorphic-dompurify]}
    - {type: zod, values: [zod.z, zod/v3|zod/v4, "@hono/zod-openapi.z", nestjs-zod/z.z]}
    - type: Schema()
      values:
        - zod|joi|yup.string|any|unknown|mixed|url|email|object|strictObject|looseObject|array|record|tuple|union|discriminatedUnion|intersection()
        - zod|joi|yup.number|int|bigint|boolean|bool|date|enum|nativeEnum|literal|uuid|cuid|cuid2|ulid|nanoid|ipv4|ipv6|optional|nullable|custom|preprocess()
        - zod.coerce.string|number|bigint|boolean|date()
        - zod.base64|base64url|httpUrl|guid|stringbool()
        - zod.iso.date|time|datetime|duration()
        - Schema().base64|base64url|normalize|nonoptional|prefault|loose|negative|nonpositive|multipleOf()
        - Schema().min|max|length|trim|url|uri|email|optional|nullable|nullish|default|catch|nonempty|required|allow|strict|strip|passthrough()
        - Schema().partial|pick|omit|describe|meta|openapi|brand|readonly|toLowerCase|toUpperCase|lowercase|uppercase|label|messages|unknown()
        - Schema().int|integer|positive|nonnegative|gt|gte|lt|lte|finite|safe|array|items|of|or|and|extend|merge|keys|shape()
        - Schema().regex|pattern|matches|refine|transform|pipe|superRefine|check|custom|test|startsWith|endsWith|includes()
        - Schema().uuid|guid|cuid|cuid2|ulid|nanoid|ip|hostname|datetime|date|time|isoDate|alphanum|hex|token|valid|oneOf()
    - {type: Incoming(), values: ["@nestjs/common.Req|Request()", .switchToHttp().getRequest()]}
    - {type: Outgoing(), values: ["@nestjs/common.Res|Response()"]}
    - type: Hono()
      values:
        - hono|hono/tiny|hono/quick.Hono()
        - "@hono/zod-openapi.OpenAPIHono()"
        - HonoFactory().createApp()
        - Hono().get|post|put|patch|delete|all|on|use|route|basePath|openapi()
    - {type: HonoContext(), values: [hono.Context()]}
    - {type: HonoFactory(), values: [hono/factory.createFactory|Factory()]}
    - {type: Procedure(), values: [.input(), Procedure().input|output|use|meta()]}
    - type: Field()
      values:
        - express-validator.body|check|cookie|header|param|query()
        - Field().optional|trim|exists|notEmpty|isString|isLength|isURL|isEmail|withMessage|bail|default|escape()
        - Field().isInt|isFloat|isNumeric|isUUID|isIn|isAlpha|isAlphanumeric|isBoolean|isIP|isFQDN|isMongoId|matches|toInt|toFloat()

  inert:
    - class-validator.IsInt|IsNumber|IsNumberString|IsPositive|IsBoolean|IsBooleanString|IsDate|IsDateString|IsISO8601|IsUUID|IsMongoId()
    - class-validator.IsEnum|IsIn|Equals|IsAlpha|IsAlphanumeric|IsHexadecimal|IsHexColor|IsIP|IsFQDN|IsPort|IsCurrency|IsLocale|Min|Max()

  handlers:
    - {calls: [Hono().get|post|put|patch|delete|all|on|use|openapi, hono/factory.createMiddleware], params: [HonoContext()]}
    - {calls: [HonoFactory().createHandlers|createMiddleware, Hono().notFound], params: [HonoContext()]}
    - {calls: [Procedure().query|mutation|subscription], params: [ProcedureCall()]}
    - {decorators: ["@nestjs/common.Get|Post|Put|Patch|Delete|All"], returns: {kind: xss, when: text}}
    - {decorators: ["@nestjs/graphql.Query|Mutation|ResolveField|Subscription", "@nestjs/websockets.SubscribeMessage"], inputs: route}
    - {decorators: ["@nestjs/common.Redirect"], returns: {kind: open-redirect, args: [url]}}
    - {calls: [Router().get|post|put|patch|delete|all|use, http|https.createServer], params: [Incoming(), Outgoing()]}
    - {calls: [Fastify().get|post|put|patch|delete|all|route], params: [Incoming(), Reply()]}
    - {calls: [.get|post|put|patch|delete|all], params: [Incoming(), Outgoing()]}
    - {calls: [.route], matches: '\.route\(\{', params: [Incoming(), Reply()]}
    - {signature: [req|request, reply|rep], params: [Incoming(), Reply()]}
    - {signature: [req|request|argument 1, res|resp|response], params: [Incoming(), Outgoing()]}
    - {functions: [GET, POST, PUT, PATCH, DELETE, HEAD], params: [WebRequest(), Props()]}
    - {functions: [middleware, proxy, default], files: ["{,src/}{middleware,proxy}.{js,ts}"], signature: [req|request], params: [WebRequest()]}
    - functions: [getServerSideProps]
      params: [PageContext()]
      returns: {kind: open-redirect, args: [redirect.destination]}
    - {files: ["**/app/**/page.{js,jsx,ts,tsx}"], signature: [argument 1|props], params: [PageProps()]}
    - {files: ["**/app/**", "**/actions/**", "**/actions.{js,ts}"], signature: [formData], params: [FormInput()]}
    - {directive: use server, inputs: all}

  sources:
    - {values: [Incoming().query|body], structured: true}
    - {values: [Incoming().params, PageContext().query|params, Props().params, PageProps().searchParams], structured: true, text: true}
    # A page gets the segments of its route as they are encoded, so none holds a slash.
    - {values: [PageProps().params, next/navigation.useParams()], except: [open-redirect, path-traversal], structured: true, text: true}
    - {values: ["@nestjs/common.Query|Body()", "@nestjs/graphql.Args()", "@nestjs/websockets.MessageBody()"], structured: true, piped: true, unless: &typed 'Parse(Int|Float|Bool|UUID|Enum|Date)Pipe'}
    - {values: ["@nestjs/common.Param()"], structured: true, text: true, piped: true, unless: *typed}
    - {values: ["@nestjs/common.Headers()"], except: [open-redirect], structured: true, text: true}
    # Hono's context is often passed on without a type, and these calls are its alone.
    - {values: [.req.param|query()], structured: true, text: true}
    - {values: [.req.json|queries(), WebRequest().json()], structured: true}
    - {values: [.req.parseBody|formData(), WebRequest().formData()], structured: true, uploads: true}
    - {values: [.req.text()], text: true}
    - {values: [.req.header()], except: [open-redirect], structured: true, text: true}
    - {values: [.req.valid(), ProcedureCall().input], structured: true, validated: true}
    - {values: [WebRequest().nextUrl.searchParams], structured: true, text: true}
    - {values: [Incoming().param(), WebRequest().text()]}
    - {values: [FormInput()], uploads: true}
    # Multer and Fastify keep only the base name of an upload, unless they are told otherwise.
    - values: [Incoming().file|files.originalname, "@nestjs/common.UploadedFile|UploadedFiles().originalname", Upload().filename]
      except: [path-traversal]
      raw_with: preservePath
    - {values: [Incoming().file.buffer, Upload().toBuffer(), "@nestjs/common.UploadedFile().buffer"]}
    - {values: [next/navigation.useSearchParams()]}
    - {values: [next/router.useRouter().query]}
    - {values: [Incoming().cookies|signedCookies, WebRequest().cookies, next/headers.cookies(), hono/cookie.getCookie()], structured: true}
    - values: [Incoming().headers, Incoming().get|header(), WebRequest().headers, next/headers.headers()]
      except: [open-redirect]
    # These start with this server's own address, and are percent-encoded.
    - values: [Incoming().url|originalUrl|path, WebRequest().url, WebRequest().nextUrl.pathname]
      except: [open-redirect, ssrf, xss]

  sinks:
    - {kind: sql-injection, calls: [Database().query|execute|run|all|get|each|exec|prepare|raw|batch], args: [0, text, sql]}
    - {kind: sql-injection, calls: [.query|execute|run|all|get|each|exec|prepare|raw|any|one|many|none|oneOrNone], args: [0, text, sql], when: sql}
    - kind: sql-injection
      calls:
        - .$queryRawUnsafe|$executeRawUnsafe|whereRaw|orWhereRaw|andWhereRaw|havingRaw|orderByRaw|groupByRaw|joinRaw
        - sequelize.literal
        - sequelize.Sequelize.literal
        - drizzle-orm|kysely.sql.raw
        - postgres().unsafe
        - "@prisma/client.Prisma.raw"
    - {kind: sql-injection, calls: [.where|andWhere|orWhere|having], matches: '\.\w+\("[^"]*([=<>]|(?i) like )'}
    - {kind: sql-injection, calls: [QueryBuilder().select|addSelect|where|andWhere|orWhere|having|orderBy|addOrderBy|groupBy]}
    - {kind: command-injection, calls: [child_process.exec|execSync, shelljs.exec, execa.execaCommand|execaCommandSync|command]}
    - {kind: command-injection, calls: [child_process.spawn|spawnSync|execFile|execFileSync, execa, execa.execa|execaSync, cross-spawn], when: argv}
    - kind: code-evaluation
      calls:
        - eval
        - vm.runInThisContext|runInNewContext|runInContext|Script|compileFunction
        - ejs|pug|handlebars.render|compile
        - nunjucks.renderString
        - lodash.template
        - BrowserPage().evaluate|evaluateHandle|evaluateOnNewDocument|waitForFunction
        - Redis().eval
        - .$where
    - {kind: code-evaluation, calls: [.find|findOne|findOneAndUpdate|findOneAndDelete|countDocuments|updateOne|updateMany|deleteOne|deleteMany], args: [$where]}
    - {kind: code-evaluation, calls: [Function], args: [all]}
    - {kind: code-evaluation, calls: [require], unless: &json '\.json"\)+$'}
    - {kind: path-traversal, calls: [require], matches: *json}
    - kind: path-traversal
      calls:
        - fs.readFile|readFileSync|writeFile|writeFileSync|appendFile|appendFileSync|createReadStream|createWriteStream
        - fs.open|openSync|unlink|unlinkSync|rm|rmSync|rmdir|rmdirSync|readdir|readdirSync|mkdir|mkdirSync
        - fs.remove|removeSync|outputFile|readJson|writeJson
    - {kind: path-traversal, calls: [Bun.file|write, Deno.readFile|readTextFile|writeFile|writeTextFile|open|remove]}
    - {kind: path-traversal, calls: [xlsx.readFile|readFileSync, fs.readJSON|writeJSON|readJsonSync|writeJsonSync|outputFileSync|outputJson|ensureDir|emptyDir]}
    - {kind: path-traversal, calls: [sharp, adm-zip, .toFile], when: path}
    - {kind: path-traversal, calls: [fs.rename|renameSync|copyFile|copyFileSync|cp|copy|move], args: [0, 1]}
    - {kind: path-traversal, calls: [Outgoing().sendFile|download], harmless_with: [root]}
    - kind: ssrf
      calls:
        - fetch|axios|got|ky|request|needle
        - axios|got|ky|superagent|needle|request.get|post|put|patch|delete|head|request
        - http|https.get|request
        - undici.request|stream
        - hono/proxy.proxy
        - rss-parser().parseURL
        - jsdom.JSDOM.fromURL
        - "@nestjs/axios.HttpService().get|post|put|patch|delete|head|request"
        - .goto
      args: [0, url, uri, baseURL, host, hostname]
      doubted_by: [lookup, dispatcher, agent, httpAgent, httpsAgent]
    - {kind: ssrf, calls: [http-proxy.createProxyServer|createProxy().web|ws, http-proxy-middleware.createProxyMiddleware], args: [target], doubted_by: [agent]}
    - kind: ssrf
      calls: [axios|ky.create, got|ky.extend]
      args: [baseURL, prefixUrl]
      doubted_by: [lookup, dnsLookup, dispatcher, agent, httpAgent, httpsAgent, adapter, interceptors, hooks]
    - {kind: xss, calls: [Outgoing().send], when: text}
    - {kind: xss, calls: [Outgoing().write|end], when: sniffed}
    - {kind: xss, calls: [Reply().send, Response, next/server.NextResponse], when: html}
    - {kind: xss, calls: [HonoContext().html, hono/html.raw]}
    - {kind: xss, calls: [HonoContext().body], when: html}
    - {kind: open-redirect, calls: [HonoContext().redirect]}
    - {kind: xss, calls: [dangerouslySetInnerHTML], args: [__html]}
    - {kind: open-redirect, calls: [Outgoing().redirect|location, Reply().redirect], args: [0, 1]}
    - {kind: open-redirect, calls: [Response.redirect, next/server.NextResponse.redirect, next/navigation.redirect|permanentRedirect]}
    - {kind: open-redirect, calls: [Outgoing().setHeader|set|header, Reply().header, HonoContext().header, ProcedureCall().ctx.resHeaders.set], matches: '\("[Ll]ocation"', args: [1]}
    - {kind: open-redirect, calls: [Outgoing().writeHead], args: [Location, location]}
    - kind: unsafe-deserialisation
      calls: [node-serialize.unserialize, serialize-to-js.deserialize, funcster.deepDeserialize, cryo.parse, v8.deserialize]
    - {kind: unsafe-deserialisation, calls: [js-yaml.load|loadAll], matches: '(?i)full_schema|unsafe'}

  effects:
    - effect: same
      calls:
        - .trim|trimStart|trimEnd|toString|toLowerCase|toUpperCase|normalize|valueOf|flat|sort|reverse|catch|finally|clone
        - String|Set|Map|URL|URLSearchParams|structuredClone
        - Object.assign|freeze|fromEntries
        - Array.from
        - Promise.all|resolve
        - url.parse|resolve
        - lodash.trim|pick|omit|merge|cloneDeep|toString
    - {effect: json, calls: [JSON.parse]}
    - {effect: derive, calls: [Buffer.from|concat, lodash.get]}
    - {effect: decode, calls: [decodeURIComponent|decodeURI|unescape|atob, querystring|qs.parse]}
    - {effect: decode, calls: [Buffer.from], matches: ', "(base64(url)?|hex)"\)$'}
    - {effect: wrap, calls: [util.promisify, react.use|cache, fastify-plugin, "@nestjs/common.createParamDecorator"]}
    - {effect: supply, calls: ["@nestjs/common.createParamDecorator()"]}
    - {effect: wrap, calls: [.bind], unless: '\.bind\(.*,'}
    - {effect: partial, calls: [.bind], matches: '\.bind\(.*,'}
    - {effect: normalise, calls: [path.join|resolve|normalize|relative, fs.realpath|realpathSync]}
    - {effect: concat, calls: [.concat]}
    - {effect: format, calls: [util.format]}
    - {effect: split, calls: [.split], matches: '\.split\("."\)$'}
    - {effect: last, calls: [.pop|at], matches: '\((-1)?\)$'}
    - {effect: join, calls: [.join]}
    - {effect: append, calls: [.push|unshift|add]}
    - {effect: put, calls: [.set]}
    - {effect: get, calls: [.get|getAll]}
    - {effect: pairs, calls: [Object.fromEntries]}
    - {effect: keys, calls: [Object.keys, .keys]}
    - {effect: entries, calls: [Object.entries, .entries]}
    - {effect: values, calls: [Object.values, .values]}
    - {effect: map, calls: [.map|flatMap|then|reduce]}
    - {effect: filter, calls: [.filter|find]}
    - {effect: every, calls: [.every|some]}
    - {effect: chunks, calls: [Incoming().on], matches: '\("data"'}
    - {effect: promise, calls: [Promise]}
    - {effect: contains, calls: [.includes|has|hasOwnProperty, Object.hasOwn, Object.prototype.hasOwnProperty.call, lodash.includes|has]}
    - {effect: prefix, calls: [.startsWith]}
    - {effect: suffix, calls: [.endsWith]}
    - {effect: regex, calls: [RegExp]}
    - {effect: match, calls: [.test|match|exec]}
    - {effect: replace-first, calls: [.replace]}
    - {effect: replace, calls: [.replaceAll]}
    - {effect: number, calls: [Number]}
    - {effect: content-type, calls: [Outgoing().type|contentType|set|header|setHeader|writeHead, Reply().type|header|headers, HonoContext().header]}
    - {effect: exit, calls: [process.exit, next/navigation.redirect|permanentRedirect|notFound]}
    - {effect: is-object, calls: [typeof.object|function, Array.isArray, Buffer.isBuffer, lodash.isObject|isPlainObject|isArray]}
    - {effect: is-file, calls: [typeof.file]}
    - {effect: is-text, calls: [typeof.string, lodash.isString]}
    - {effect: doubt, calls: [typeof.declared]}
    - {effect: probe, calls: [fs.exists|existsSync|access|accessSync|stat|statSync|lstat|lstatSync|pathExists, URL.canParse]}
    - {effect: checked, calls: [class-validator.Matches|Validate|ValidateBy|IsUrl|Contains|NotContains, class-transformer.Transform]}
    # Without a list of hosts, it takes any address, private ones included.
    - {effect: any-url, calls: [class-validator.IsUrl], matches: '\((\{(\w+=(true|false|\[[^\]]*\])(, )?)*\}(, \{.*\})?)?\)$', unless: 'host_|^[^(]*\([^{)]'}
    - {effect: checked, calls: [axios.create], matches: '(?i)agent|lookup'}
    # Schemas.
    - {effect: free-text, calls: [zod|joi|yup.string|url|email, zod.httpUrl, zod.coerce.string]}
    - {effect: base64, calls: [zod.base64|base64url, Schema().base64|base64url]}
    - {effect: free, calls: [zod|joi|yup.any|unknown|mixed|record]}
    - effect: fixed
      calls:
        - zod|joi|yup.number|int|bigint|boolean|bool|date|enum|nativeEnum|literal|uuid|cuid|cuid2|ulid|nanoid|ipv4|ipv6
        - zod.coerce.number|bigint|boolean|date
        - zod.guid|stringbool
        - zod.iso.date|time|datetime|duration
        - Schema().uuid|guid|cuid|cuid2|ulid|nanoid|ip|hostname|datetime|date|time|isoDate|alphanum|hex|token|valid|oneOf
    - effect: wrap
      calls:
        - zod.optional|nullable
        - Schema().min|max|length|trim|url|uri|email|optional|nullable|nullish|default|catch|nonempty|required|allow|strict|strip|passthrough
        - Schema().partial|pick|omit|describe|meta|openapi|brand|readonly|toLowerCase|toUpperCase|lowercase|uppercase|label|messages|unknown
        - Schema().int|integer|positive|nonnegative|gt|gte|lt|lte|finite|safe
        - Schema().normalize|nonoptional|prefault|loose|negative|nonpositive|multipleOf
        - Procedure().output|use|meta
    - {effect: shape, calls: [zod|joi|yup.object|strictObject|looseObject]}
    - {effect: argument, calls: [Schema().keys|shape]}
    - {effect: array, calls: [zod|joi|yup.array, Schema().array|items|of]}
    - {effect: any-of, calls: [zod.union|discriminatedUnion|intersection, Schema().or|and|extend|merge]}
    - {effect: pattern, calls: [Schema().regex|pattern|matches]}
    - {effect: refine, calls: [Schema().refine]}
    - {effect: transform, calls: [Schema().transform]}
    - {effect: pipe, calls: [Schema().pipe]}
    - {effect: unjudged, calls: [zod.custom|preprocess|tuple, Schema().superRefine|check|custom|test|startsWith|endsWith|includes]}
    - {effect: parse, calls: [Schema().parse|parseAsync|validateAsync|validateSync]}
    - {effect: safe-parse, calls: [Schema().safeParse|safeParseAsync|validate]}
    - {effect: validator, calls: ["@hono/zod-validator.zValidator", "@hono/standard-validator.sValidator", hono-openapi/zod|hono-openapi.validator]}
    - {effect: described-route, calls: ["@hono/zod-openapi.createRoute"]}
    - {effect: validator, calls: [.input], unless: '\.input\("[^()]*\)$'}
    - effect: field
      calls:
        - express-validator.body|check|cookie|header|param|query
        - Field().optional|trim|exists|notEmpty|isString|isLength|isURL|isEmail|withMessage|bail|default|escape
        - Field().isInt|isFloat|isNumeric|isUUID|isIn|isAlpha|isAlphanumeric|isBoolean|isIP|isFQDN|isMongoId|matches|toInt|toFloat

  sanitisers:
    - calls: [parseInt|parseFloat|BigInt|Boolean|Date|btoa, Number.parseInt|parseFloat, Math.floor|ceil|round|min|max|abs|trunc, path.extname, slugify]
    - {calls: [.indexOf|lastIndexOf|findIndex|charCodeAt|toFixed|digest|localeCompare], values: [.length|size]}
    - {calls: [.toString], matches: '\("(hex|base64url)"\)$'}
    - {calls: [encodeURIComponent, querystring.escape|stringify, qs.stringify], kinds: [xss, ssrf, open-redirect, path-traversal]}
    - {calls: [encodeURI, hono/html.html], kinds: [xss]}
    - {calls: [.escape|escapeId|escapeLiteral|escapeIdentifier], kinds: [sql-injection, xss]}
    - {calls: [.sql, sql, postgres(), mysql|mysql2|mysql2/promise|sqlstring.escape|escapeId], kinds: [sql-injection]}
    - {calls: [mysql|mysql2|mysql2/promise|sqlstring.format, pg-format], unless: '^[^(]*\([^,]* \+ |%s', kinds: [sql-injection]}
    - calls: [escape-html, he.encode|escape, html-escaper|lodash|validator.escape, html-entities.encode, DOMPurify.sanitize, sanitize-html, xss, xss.filterXSS]
      kinds: [xss]
    - {calls: [shell-quote.quote, shell-escape, shescape.quote], kinds: [command-injection]}
    - {calls: [path.basename, sanitize-filename, filenamify], kinds: [path-traversal]}
    - {values: [.pathname|search|searchParams|hash], kinds: [ssrf, open-redirect]}

  guards:
    - calls:
        - Number.isInteger|isSafeInteger|isFinite
        - isFinite
        - net.isIP|isIPv4|isIPv6
        - uuid.validate
        - validator.isInt|isFloat|isNumeric|isUUID|isIn|isAlpha|isAlphanumeric|isIP|isFQDN|isMongoId|isHexadecimal|isSlug|matches
        - Field().isInt|isFloat|isNumeric|isUUID|isIn|isAlpha|isAlphanumeric|isBoolean|isIP|isFQDN|isMongoId|matches|toInt|toFloat
    - {calls: [Field().escape], kinds: [xss]}
    - {calls: [typeof.number|boolean|bigint|undefined]}
    - {calls: [isNaN, Number.isNaN], when: "false"}

  checks:
    - {rule: tls-check-disabled, settings: [rejectUnauthorized, strictSSL], matches: '=false$'}
    - {rule: tls-check-disabled, settings: [NODE_TLS_REJECT_UNAUTHORIZED], matches: '="?0"?$'}
    - {rule: weak-password-hash, calls: [crypto.createHash().update, md5, sha1], matches: '(?i)(md5|sha-?(1|256)).*\([^"]*(passw|pwd)'}
    - {rule: unverified-token, settings: [algorithms], matches: '"none"'}
    - {rule: weak-cipher, calls: [crypto.createCipheriv|createCipher], matches: '(?i)\("(des|rc4|[^"]*-ecb)'}
