# JavaScript and TypeScript. Names that start with a capital, such as Incoming,
# are types that only these rules know.
javascript:
  types:
    - {type: Incoming(), values: [express.Request(), fastify.FastifyRequest(), next.NextApiRequest()]}
    - {type: Incoming(), values: [PageContext().req, ProcedureCall().ctx.req, Incoming().raw]}
    - type: Outgoing()
      values: [express.Response(), next.NextApiResponse(), http.ServerResponse(), PageContext().res, ProcedureCall().ctx.res, Reply().raw]
    - {type: Outgoing(), values: [Outgoing().status|type|contentType|set|header|setHeader|cookie|writeHead|append|clearCookie|vary|links(), .switchToHttp().getResponse()]}
    - {type: Reply(), values: [fastify.FastifyReply(), Reply().code|status|type|header|headers|setCookie|clearCookie()]}
    - {type: WebRequest(), values: [next/server.NextRequest(), WebRequest().clone(), HonoContext().req.raw]}
    - {type: NextURL(), values: [WebRequest().nextUrl, NextURL().clone()]}
    - {type: PageContext(), values: [next.GetServerSidePropsContext()]}
    - type: Router()
      values: [express(), express.Router|Express|Application(), express-promise-router(), Router().route|get|post|put|patch|delete|head|options|all|use()]
    - {type: Fastify(), values: [fastify(), fastify.fastify|Fastify|FastifyInstance(), Fastify().withTypeProvider()]}
    - {type: fs, values: [fs/promises, fs.promises, fs-extra, graceful-fs]}
    - {type: path, values: [path.posix|win32, path/posix]}
    - {type: axios, values: [axios.create(), axios.Axios|AxiosInstance(), "@nestjs/axios.HttpService().axiosRef"]}
    - {type: got, values: [got.got]}
    - {type: request, values: [request-promise|request-promise-native]}
    - {type: fetch, values: [node-fetch|cross-fetch|isomorphic-fetch, undici.fetch, globalThis.fetch, ofetch.ofetch|$fetch, ofetch.ofetch.raw]}
    - {type: child_process, values: [child-process-promise]}
    - {type: handlebars, values: [handlebars.create()]}
    - {type: nunjucks, values: [nunjucks.configure|Environment()]}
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
        - typeorm.DataSource|EntityManager|Repository|QueryRunner|getConnection|getManager()
        - bun:sqlite.Database()
        - oracledb.getConnection|createPool()
        - pg-promise()()
        - "@libsql/client.createClient()"
        - "@neondatabase/serverless.Pool|Client()"
        - knex()
        - knex.knex|Knex()
        - Database().connect|getConnection|promise|request|createQueryRunner()
        - Database().transaction.=>
    - type: QueryBuilder()
      values:
        - .createQueryBuilder()
        - QueryBuilder().select|addSelect|from|where|andWhere|orWhere|having|orderBy|addOrderBy|groupBy|take|skip|limit|offset()
        - QueryBuilder().leftJoin|innerJoin|leftJoinAndSelect|innerJoinAndSelect|setParameter|setParameters|update|set|delete()
        - QueryBuilder().andHaving|orHaving|addGroupBy|distinct|distinctOn|withDeleted|cache|clone|whereInIds|setLock|subQuery|addFrom()
        - QueryBuilder().where|andWhere|orWhere|select|addSelect|from|addFrom|leftJoin|innerJoin|leftJoinAndSelect|innerJoinAndSelect.=>
        - typeorm.Brackets|NotBrackets.=>
        - typeorm.SelectQueryBuilder|UpdateQueryBuilder|DeleteQueryBuilder|WhereExpressionBuilder()
    - {type: ColumnName(), values: [typeorm.Raw.=>]}
    - {type: BrowserPage(), values: [.newPage(), puppeteer|puppeteer-core|playwright|playwright-core.Page()]}
    - {type: Redis(), values: [ioredis(), ioredis.Redis|Cluster(), redis.createClient(), "@upstash/redis.Redis()"]}
    - {type: Upload(), values: [Incoming().file|files|parts|saveRequestFiles(), "@fastify/multipart.MultipartFile()"]}
    # Forms name their files freely, and these are the usual names.
    - {type: NamedUpload(), values: [Incoming().files.file|files|image|images|avatar|photo|upload|document|attachment]}
    - {type: FormidableFile(), values: [FormidableFiles().file|files|image|images|avatar|photo|upload|document|attachment]}
    - {type: Formidable(), values: [formidable(), formidable.formidable|IncomingForm(), multiparty.Form()]}
    - {type: DOMPurify, values: [dompurify, dompurify(), isomorphic-dompurify]}
    - {type: zod, values: [zod.z, zod/v3|zod/v4, "@hono/zod-openapi.z", nestjs-zod/z.z]}
    - type: Schema()
      values:
        - zod|joi|yup.string|any|unknown|mixed|url|email|object|strictObject|looseObject|array|record|tuple|union|discriminatedUnion|intersection()
        - zod|joi|yup.number|int|bigint|boolean|bool|date|enum|nativeEnum|literal|uuid|cuid|cuid2|ulid|nanoid|ipv4|ipv6|optional|nullable|custom|preprocess()
        - zod.coerce.string|number|bigint|boolean|date()
        - zod.base64|base64url|httpUrl|guid|stringbool|nullish|json|set|int32|uint32|float32|float64|uuidv4|uuidv7()
        - zod.iso.date|time|datetime|duration()
        - Schema().base64|base64url|normalize|nonoptional|prefault|loose|negative|nonpositive|multipleOf|deepPartial|catchall|safeExtend()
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
    - {type: Koa(), values: [koa(), "@koa/router|koa-router()", "@koa/router.Router()", Koa().get|post|put|patch|delete|del|all|use|prefix()]}
    - {type: KoaContext(), values: [koa.Context|ParameterizedContext(), "@koa/router|koa-router.RouterContext()"]}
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
    - {calls: [Koa().get|post|put|patch|delete|del|all|use], params: [KoaContext()]}
    - {calls: [Procedure().query|mutation|subscription], params: [ProcedureCall()]}
    - {decorators: ["@nestjs/common.Get|Post|Put|Patch|Delete|All"], returns: {kind: xss, when: text}}
    - {decorators: ["@nestjs/graphql.Query|Mutation|ResolveField|Subscription", "@nestjs/websockets.SubscribeMessage"], inputs: route}
    - {decorators: ["@nestjs/common.Redirect"], returns: {kind: open-redirect, args: [url]}}
    - {calls: [Router().get|post|put|patch|delete|head|options|all|use, http|https.createServer], params: [Incoming(), Outgoing()]}
    - {calls: [Fastify().get|post|put|patch|delete|head|options|all|route], params: [Incoming(), Reply()], returns: &page {kind: xss, when: html}}
    - {calls: [Fastify().addHook], matches: '\.addHook\("(onRequest|preValidation|preHandler)"', params: [Incoming(), Reply()]}
    - {calls: [Fastify().setNotFoundHandler], params: [Incoming(), Reply()], returns: *page}
    - {calls: [Formidable().parse], params: [FormidableError(), FormidableFields(), FormidableFiles()]}
    - {calls: [.get|post|put|patch|delete|all], params: [Incoming(), Outgoing()]}
    - {calls: [.route], matches: '\.route\(\{', params: [Incoming(), Reply()], returns: *page}
    - {signature: [req|request, reply|rep], params: [Incoming(), Reply()], returns: *page}
    - {signature: [req|request|argument 1, res|resp|response], params: [Incoming(), Outgoing()]}
    - {functions: [GET, POST, PUT, PATCH, DELETE, HEAD, OPTIONS], params: [WebRequest(), Props()]}
    - {functions: [middleware, proxy, default], files: ["{,src/}{middleware,proxy}.{js,ts}"], signature: [req|request], params: [WebRequest()]}
    - functions: [getServerSideProps]
      params: [PageContext()]
      returns: {kind: open-redirect, args: [redirect.destination]}
    - {files: ["**/app/**/{page,layout}.{js,jsx,ts,tsx}"], signature: [argument 1|props], params: [PageProps()]}
    - {files: ["**/app/**", "**/actions/**", "**/actions.{js,ts}"], signature: [formData], params: [FormInput()]}
    - {directive: use server, inputs: all}

  sources:
    - {values: [Incoming().query|body, FormidableFields(), express-validator.matchedData()], structured: true}
    - {values: [Incoming().params, KoaContext().params], structured: true, text: true, routed: true}
    - {values: [KoaContext().query, KoaContext().request.query], structured: true, text: true}
    - {values: [KoaContext().request.body], structured: true}
    - {values: [KoaContext().cookies.get()], text: true}
    - {values: [KoaContext().headers|header, KoaContext().request.headers|header, KoaContext().get()], except: [open-redirect]}
    - {values: [PageContext().query|params, Props().params, PageProps().searchParams], structured: true, text: true}
    # A page gets the segments of its route as they are encoded, so none holds a slash.
    - {values: [PageProps().params, next/navigation.useParams()], except: [open-redirect, path-traversal], structured: true, text: true}
    - {values: ["@nestjs/common.Query|Body()", "@nestjs/graphql.Args()", "@nestjs/websockets.MessageBody()"], structured: true, piped: true, unless: &typed 'Parse(Int|Float|Bool|UUID|Enum|Date)Pipe'}
    - {values: ["@nestjs/common.Param()"], structured: true, text: true, routed: true, piped: true, unless: *typed}
    - {values: ["@nestjs/common.Headers()"], except: [open-redirect], structured: true, text: true}
    # Hono's context is often passed on without a type, and these calls are its alone.
    - {values: [.req.param()], structured: true, text: true, routed: true}
    - {values: [.req.query()], structured: true, text: true}
    - {values: [.req.json|queries(), WebRequest().json()], structured: true}
    - {values: [.req.parseBody|formData(), WebRequest().formData(), Incoming().formData()], structured: true, uploads: true}
    - {values: [.req.text()], text: true}
    - {values: [.req.header()], except: [open-redirect], structured: true, text: true}
    - {values: [.req.valid(), ProcedureCall().input], structured: true, validated: true}
    - {values: [NextURL().searchParams], structured: true, text: true}
    - {values: [Incoming().param(), Incoming().rawBody, WebRequest().text|arrayBuffer|blob(), .req.arrayBuffer|blob(), raw-body(), "@nestjs/common.RawBody()"]}
    - {values: [FormInput()], uploads: true}
    # Multer and Fastify keep only the base name of an upload, unless they are told otherwise.
    - values:
        - Incoming().file|files.originalname
        - "@nestjs/common.UploadedFile|UploadedFiles().originalname"
        - Upload().filename
        - NamedUpload().name|originalname
      except: [path-traversal]
      raw_with: preservePath
    - {values: [Incoming().file.buffer, Upload().toBuffer(), "@nestjs/common.UploadedFile|UploadedFiles().buffer"]}
    - {values: [Incoming().files.buffer, NamedUpload().data|buffer, Upload().fields], structured: true}
    - {values: [FormidableFile().originalFilename]}
    - {values: [next/navigation.useSearchParams()]}
    - {values: [next/router.useRouter().query]}
    - {values: [Incoming().cookies|signedCookies, WebRequest().cookies, next/headers.cookies(), hono/cookie.getCookie()], structured: true}
    - values: [Incoming().headers|headersDistinct, Incoming().get|header(), WebRequest().headers, next/headers.headers()]
      except: [open-redirect]
    # These start with this server's own address, and are percent-encoded.
    - values: [Incoming().url|originalUrl|path, WebRequest().url, NextURL().pathname]
      except: [open-redirect, ssrf, xss]
    - values: [Incoming().hostname|subdomains, "@nestjs/common.HostParam()", HonoContext().req.url|path, NextURL().href|search]
      except: [open-redirect, ssrf, xss, path-traversal]

  sinks:
    - {kind: sql-injection, calls: [Database().query|execute|run|all|get|each|exec|prepare|raw|batch], args: [0, text, sql]}
    - {kind: sql-injection, calls: [.query|execute|run|all|get|each|exec|prepare|raw|any|one|many|none|oneOrNone], args: [0, text, sql], when: sql}
    - {kind: sql-injection, calls: [.manyOrNone|result|multi|queryRaw|unsafe, pg-cursor, pg-query-stream, "@neondatabase/serverless.neon()"], when: sql}
    - {kind: sql-injection, calls: [.query|execute|exec|command|createQueryJob], args: [query, sqlText], when: sql}
    - kind: sql-injection
      calls:
        - .$queryRawUnsafe|$executeRawUnsafe|whereRaw|orWhereRaw|andWhereRaw|havingRaw|orderByRaw|groupByRaw|joinRaw|fromRaw|orHavingRaw
        - sequelize.literal
        - sequelize.Sequelize.literal
        - drizzle-orm|kysely.sql.raw
        - kysely.CompiledQuery.raw
        - objection|@mikro-orm/core.raw
        - typeorm.Raw
        - postgres().unsafe
        - "@prisma/client.Prisma.raw"
    - {kind: sql-injection, calls: [.where|andWhere|orWhere|having], matches: '(?i)\.\w+\("[^"]*([=<>]| ([ir]?like|regexp|similar to|between|!?~\*?|@@|&&) | in ?\()'}
    - {kind: sql-injection, calls: [QueryBuilder().select|addSelect|where|andWhere|orWhere|having|andHaving|orHaving|orderBy|addOrderBy|groupBy|addGroupBy]}
    - {kind: sql-injection, calls: [QueryBuilder().leftJoin|innerJoin|leftJoinAndSelect|innerJoinAndSelect], args: [2]}
    - {kind: command-injection, calls: [child_process.exec|execSync, shelljs.exec, execa.execaCommand|execaCommandSync|command|commandSync]}
    - {kind: command-injection, calls: [ssh2.Client().exec, node-ssh.NodeSSH().execCommand|exec]}
    - {kind: command-injection, calls: [child_process.spawn|spawnSync|execFile|execFileSync|fork, execa, execa.execa|execaSync|execaNode|sync], when: argv}
    - {kind: command-injection, calls: [cross-spawn, cross-spawn.spawn|sync, node-pty.spawn, Bun.spawn|spawnSync], when: argv}
    - kind: code-evaluation
      calls:
        - eval
        - globalThis|global.eval
        - safe-eval
        - vm2.VM|NodeVM().run
        - vm.runInThisContext|runInNewContext|runInContext|Script|compileFunction|SourceTextModule
        - ejs|pug|handlebars.render|compile
        - nunjucks.renderString|compile|Template
        - eta.Eta().renderString|renderStringAsync
        - lodash|dot.template
        - BrowserPage().evaluate|evaluateHandle|evaluateOnNewDocument|waitForFunction
        - Redis().eval
        - .$where
    - {kind: code-evaluation, calls: [.find|findOne|findOneAndUpdate|findOneAndDelete|countDocuments|updateOne|updateMany|deleteOne|deleteMany], args: [$where]}
    - {kind: code-evaluation, calls: [Function], args: [all]}
    - {kind: code-evaluation, calls: [worker_threads.Worker], matches: eval=true}
    - {kind: code-evaluation, calls: [twig.twig], args: [data]}
    - {kind: code-evaluation, calls: [BrowserPage().addScriptTag], args: [content]}
    - {kind: code-evaluation, calls: [require], unless: &json '\.json"\)+$'}
    - {kind: path-traversal, calls: [require], matches: *json}
    - kind: path-traversal
      calls:
        - fs.readFile|readFileSync|writeFile|writeFileSync|appendFile|appendFileSync|createReadStream|createWriteStream
        - fs.open|openSync|unlink|unlinkSync|rm|rmSync|rmdir|rmdirSync|readdir|readdirSync|mkdir|mkdirSync
        - fs.truncate|truncateSync|chmod|chmodSync|chown|chownSync|opendir|opendirSync
        - fs.remove|removeSync|outputFile|outputFileSync|ensureDir|ensureDirSync|ensureFile|ensureFileSync|emptyDir|emptyDirSync|mkdirp|mkdirs
        - fs.readJson|readJSON|readJsonSync|readJSONSync|writeJson|writeJSON|writeJsonSync|writeJSONSync|outputJson|outputJSON|outputJsonSync
        - Bun.file|write
        - Deno.readFile|readTextFile|writeFile|writeTextFile|open|remove
        - rimraf|mkdirp|del
        - rimraf|mkdirp.sync|rimraf|rimrafSync|mkdirp|mkdirpSync
        - del.deleteAsync|deleteSync
        - archiver().file|directory
        - adm-zip().addLocalFile|addLocalFolder|extractAllTo|writeZip
        - unzipper.Open.file
        - xlsx.readFile|readFileSync
        - exceljs.Workbook().xlsx|csv.readFile|writeFile
        - ejs|pug.renderFile|compileFile
        - Outgoing().render
    - {kind: path-traversal, calls: [sharp, adm-zip, .toFile|mv, jimp.read, jimp.Jimp.read, fluent-ffmpeg, fluent-ffmpeg().input|output|save], when: path}
    - {kind: path-traversal, calls: [fs.rename|renameSync|copyFile|copyFileSync|cp|cpSync|copy|copySync|move|moveSync|symlink|symlinkSync|link|linkSync], args: [0, 1]}
    - {kind: path-traversal, calls: [shelljs.cat|rm|cp|mv|ls|mkdir], args: [all]}
    - {kind: path-traversal, calls: [tar.x|extract|c|create, extract-zip, unzipper.Extract, BrowserPage().screenshot|pdf], args: [file, cwd, dir, path]}
    - {kind: path-traversal, calls: [send, xlsx.writeFile, Reply().sendFile], args: [1], harmless_with: [root]}
    - {kind: path-traversal, calls: [Outgoing().sendFile|sendfile|download], harmless_with: [root]}
    - kind: ssrf
      calls:
        - fetch|axios|got|ky|request|needle|superagent|download|open-graph-scraper|ws
        - axios|got|ky|superagent|needle|request.get|post|put|patch|delete|head|options|request
        - axios.postForm|putForm|patchForm
        - got|ky.create|extend().get|post|put|patch|delete|head
        - got.stream
        - got.stream.get|post
        - http2.connect
        - ws.WebSocket
        - cheerio.fromURL
        - link-preview-js.getLinkPreview
        - simple-git().clone
        - simple-git.simpleGit().clone
        - Reply().from
        - http|https.get|request
        - undici.request|stream|Client|Pool
        - hono/proxy.proxy
        - rss-parser().parseURL
        - jsdom.JSDOM.fromURL
        - "@nestjs/axios.HttpService().get|post|put|patch|delete|head|request"
        - .goto
      args: [0, url, uri, baseURL, host, hostname]
      doubted_by: &own-client [lookup, dnsLookup, dispatcher, agent, httpAgent, httpsAgent, resolveDNSHost]
    - {kind: ssrf, calls: [needle, superagent, needle.request], matches: '(?i)\("(get|post|put|patch|delete|head)", ', args: [1], doubted_by: *own-client}
    - {kind: ssrf, calls: [net|tls.connect|createConnection, net.Socket().connect], args: [1, host], doubted_by: *own-client}
    - {kind: ssrf, calls: [http-proxy.createProxyServer|createProxy().web|ws, http-proxy-middleware.createProxyMiddleware], args: [target], doubted_by: [agent]}
    - kind: ssrf
      calls: [axios|ky.create, got|ky.extend]
      args: [baseURL, prefixUrl]
      doubted_by: [lookup, dnsLookup, dispatcher, agent, httpAgent, httpsAgent, adapter, interceptors, hooks]
    - {kind: xss, calls: [Outgoing().send], when: text}
    - {kind: xss, calls: [Outgoing().write|end], when: sniffed}
    - {kind: xss, calls: [Reply().send, Response, next/server.NextResponse], when: html}
    - {kind: xss, calls: [HonoContext().html, hono/html.raw, handlebars.SafeString]}
    - {kind: xss, calls: [HonoContext().body|newResponse], when: html}
    - {kind: open-redirect, calls: [HonoContext().redirect, KoaContext().redirect, KoaContext().response.redirect]}
    - {kind: xss, calls: [dangerouslySetInnerHTML], args: [__html]}
    - {kind: open-redirect, calls: [Outgoing().redirect|location, Reply().redirect], args: [0, 1]}
    - {kind: open-redirect, calls: [Response.redirect, next/server.NextResponse.redirect, next/navigation.redirect|permanentRedirect]}
    - {kind: open-redirect, calls: [Outgoing().setHeader|set|header|append, Reply().header, HonoContext().header, ProcedureCall().ctx.resHeaders.set], matches: '\("[Ll]ocation"', args: [1]}
    - {kind: open-redirect, calls: [Outgoing().writeHead|set|header, Reply().headers], args: [Location, location]}
    - {kind: open-redirect, calls: [Response, next/server.NextResponse], matches: 'status=30\d', args: [headers.Location, headers.location]}
    - kind: unsafe-deserialisation
      calls: [node-serialize.unserialize, serialize-to-js.deserialize, funcster.deepDeserialize, cryo.parse, v8.deserialize]
    - {kind: unsafe-deserialisation, calls: [js-yaml.load|loadAll], matches: '(?i)full_schema|unsafe'}

  effects:
    - effect: same
      calls:
        - .trim|trimStart|trimEnd|toString|toLowerCase|toUpperCase|normalize|valueOf|flat|sort|reverse|toSorted|toReversed|catch|finally|clone
        - String|Set|Map|URL|URLSearchParams|structuredClone
        - Object.assign|freeze|fromEntries
        - Array.from
        - Promise.all|race|any|resolve
        - url.parse|resolve
        - lodash.trim|toLower|toUpper|pick|omit|merge|assign|defaults|defaultTo|clone|cloneDeep|toString
        - validator.trim
        - dedent
    - {effect: json, calls: [JSON|json5|yaml.parse, js-yaml.load]}
    - {effect: derive, calls: [Buffer.from|concat, Uint8Array, path.dirname, lodash.first|head, showdown.Converter().makeHtml]}
    - {effect: structure, calls: [csv-parse/sync.parse, papaparse.parse, xml2js.parseStringPromise, fast-xml-parser.XMLParser().parse]}
    - {effect: argument, calls: [TextDecoder().decode, util.TextDecoder().decode]}
    - {effect: decode, calls: [decodeURIComponent|decodeURI|unescape|atob, querystring|qs|cookie.parse, querystring.unescape, url.fileURLToPath]}
    - {effect: decode, calls: [he|html-entities.decode, lodash|validator.unescape]}
    - {effect: structure, calls: [zlib.gunzipSync|inflateSync|inflateRawSync|unzipSync|brotliDecompressSync]}
    - {effect: wrap, calls: [Request]}
    - {effect: path, calls: [url-join]}
    - {effect: decode, calls: [Buffer.from], matches: ', "(base64(url)?|hex)"\)$'}
    - {effect: wrap, calls: [util.promisify, react.use|cache, fastify-plugin, "@nestjs/common.createParamDecorator"]}
    - {effect: supply, calls: ["@nestjs/common.createParamDecorator()"]}
    - {effect: wrap, calls: [.bind], unless: '\.bind\(.*,'}
    - {effect: partial, calls: [.bind], matches: '\.bind\(.*,'}
    - {effect: normalise, calls: [path.join|resolve|normalize|relative, fs.realpath|realpathSync]}
    - {effect: concat, calls: [.concat]}
    - {effect: format, calls: [util.format, sprintf-js.sprintf]}
    - {effect: split, calls: [.split], matches: '\.split\("."\)$'}
    - {effect: last, calls: [.pop|at], matches: '\((-1)?\)$'}
    - {effect: join, calls: [.join, lodash.join]}
    - {effect: list, calls: [Array.of]}
    - {effect: chain, calls: [lodash.concat|union|castArray|uniq|compact|flatten]}
    - {effect: sublist, calls: [.slice, lodash.take], unless: '\(-1\)$'}
    - {effect: append, calls: [.push|unshift|add]}
    - {effect: prepend, calls: [.unshift], unless: ','}
    - {effect: put, calls: [.set]}
    - {effect: get, calls: [.get|getAll, lodash.get]}
    - {effect: pairs, calls: [Object.fromEntries]}
    - {effect: keys, calls: [Object|lodash.keys, .keys]}
    - {effect: entries, calls: [Object|lodash.entries, lodash.toPairs, .entries]}
    - {effect: values, calls: [Object|lodash.values, .values]}
    - {effect: map, calls: [.map|flatMap|then|reduce|reduceRight, lodash.map|flatMap|forEach|each, p-map, bluebird.map|each]}
    - {effect: filter, calls: [.filter|find|findLast, lodash.filter|find]}
    - {effect: every, calls: [.every|some, lodash.every|some]}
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
    - {effect: exit, calls: [process.exit, KoaContext().throw, next/navigation.redirect|permanentRedirect|notFound]}
    - {effect: is-object, calls: [typeof.object|function, Array.isArray, Buffer.isBuffer, lodash.isObject|isPlainObject|isArray]}
    - {effect: is-file, calls: [typeof.file]}
    - {effect: is-text, calls: [typeof.string, lodash.isString]}
    - {effect: doubt, calls: [typeof.declared]}
    - {effect: probe, calls: [fs.exists|existsSync|access|accessSync|stat|statSync|lstat|lstatSync|pathExists, URL.canParse]}
    - {effect: checked, calls: [class-validator.Matches|Validate|ValidateBy|IsUrl|Contains|NotContains, class-transformer.Transform]}
    # Without a list of hosts, it takes any address, private ones included.
    - {effect: any-url, calls: [class-validator.IsUrl], matches: '\((\{(\w+=(true|false|\[[^\]]*\])(, )?)*\}(, \{.*\})?)?\)$', unless: 'host_|^[^(]*\([^{)]'}
    - {effect: assert, calls: [KoaContext().assert]}
    - {effect: checked, calls: [axios.create], matches: '(?i)agent|lookup'}
    - {effect: checked, calls: [got|ky.create|extend], matches: 'prefix|agent|hooks|dns|\(\w+\)$'}
    # Schemas.
    - {effect: free-text, calls: [zod|joi|yup.string|url|email, zod.httpUrl, zod.coerce.string]}
    - {effect: base64, calls: [zod.base64|base64url, Schema().base64|base64url]}
    - {effect: free, calls: [zod|joi|yup.any|unknown|mixed|record, zod.json]}
    - effect: fixed
      calls:
        - zod|joi|yup.number|int|bigint|boolean|bool|date|enum|nativeEnum|literal|uuid|cuid|cuid2|ulid|nanoid|ipv4|ipv6
        - zod.coerce.number|bigint|boolean|date
        - "@sinclair/typebox|typebox.Type.Number|Integer|Boolean|Literal|Enum"
        - zod.guid|stringbool|int32|uint32|float32|float64|uuidv4|uuidv7
        - zod.iso.date|time|datetime|duration
        - Schema().uuid|guid|cuid|cuid2|ulid|nanoid|ip|hostname|datetime|date|time|isoDate|alphanum|hex|token|valid|oneOf
    - effect: wrap
      calls:
        - zod.optional|nullable|nullish
        - Schema().min|max|length|trim|url|uri|email|optional|nullable|nullish|default|catch|nonempty|required|allow|strict|strip|passthrough
        - Schema().partial|pick|omit|describe|meta|openapi|brand|readonly|toLowerCase|toUpperCase|lowercase|uppercase|label|messages|unknown
        - Schema().int|integer|positive|nonnegative|gt|gte|lt|lte|finite|safe
        - Schema().normalize|nonoptional|prefault|loose|negative|nonpositive|multipleOf|deepPartial
        - Procedure().output|use|meta
    - {effect: shape, calls: [zod|joi|yup.object|strictObject|looseObject, "@sinclair/typebox|typebox.Type.Object"]}
    - {effect: free-text, calls: ["@sinclair/typebox|typebox.Type.String"], matches: '\(\)$'}
    - {effect: argument, calls: [Schema().keys|shape]}
    - {effect: array, calls: [zod|joi|yup.array, zod.set, Schema().array|items|of]}
    - {effect: any-of, calls: [zod.union|discriminatedUnion|intersection, Schema().or|and|extend|safeExtend|merge]}
    - {effect: pattern, calls: [Schema().regex|pattern|matches]}
    - {effect: refine, calls: [Schema().refine]}
    - {effect: transform, calls: [Schema().transform]}
    - {effect: pipe, calls: [Schema().pipe]}
    - {effect: unjudged, calls: [zod.custom|preprocess|tuple, Schema().catchall|superRefine|check|custom|test|startsWith|endsWith|includes]}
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
    - {calls: [lodash.toInteger|toSafeInteger|toNumber|parseInt|clamp|size|kebabCase|snakeCase|camelCase, validator.toInt|toFloat|toBoolean]}
    - {calls: [.toString], matches: '\("(hex|base64url)"\)$'}
    - {calls: [encodeURIComponent, querystring.escape|stringify, qs.stringify], kinds: [xss, ssrf, open-redirect, path-traversal]}
    - {calls: [encodeURI, hono/html.html], kinds: [xss]}
    - {calls: [.escape|escapeId|escapeLiteral|escapeIdentifier], kinds: [sql-injection, xss]}
    - {calls: [.sql, sql, postgres(), mysql|mysql2|mysql2/promise|sqlstring.escape|escapeId], kinds: [sql-injection]}
    - {calls: [mysql|mysql2|mysql2/promise|sqlstring.format, pg-format], unless: '^[^(]*\([^,]* \+ |%s', kinds: [sql-injection]}
    - {calls: [pg-format.ident|literal, pg-escape.ident|literal, pg-promise.as.name|text|number|csv], kinds: [sql-injection]}
    - calls: [escape-html, he.encode|escape, html-escaper|lodash|validator.escape, html-entities.encode, DOMPurify.sanitize, sanitize-html, xss, xss.filterXSS]
      kinds: [xss]
    - {calls: [handlebars.escapeExpression, handlebars.Utils.escapeExpression, ejs.escapeXML, escape-goat.htmlEscape, serialize-javascript], kinds: [xss]}
    - {calls: [shell-quote.quote, shell-escape, shescape.quote, shescape.Shescape().quote|quoteAll], kinds: [command-injection]}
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
