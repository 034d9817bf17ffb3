# JavaScript and TypeScript. Names that start with a capital, such as Incoming,
# are types that only these rules know.
javascript:
  types:
    - {type: Incoming(), values: [express.Request(), fastify.FastifyRequest(), next.NextApiRequest()]}
    - {type: Incoming(), values: [PageContext().req, Incoming().raw]}
    - type: Outgoing()
      values: [express.Response(), next.NextApiResponse(), http.ServerResponse(), PageContext().res, Reply().raw]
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
    - {type: fetch, values: [node-fetch|cross-fetch|isomorphic-fetch, undici.fetch, globalThis.fetch]}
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
        - typeorm.DataSource|EntityManager|getConnection|getManager()
        - knex()
        - knex.knex|Knex()
        - Database().connect|getConnection|promise|request()
    - type: QueryBuilder()
      values:
        - .createQueryBuilder()
        - QueryBuilder().select|addSelect|from|where|andWhere|orWhere|having|orderBy|addOrderBy|groupBy|take|skip|limit|offset()
        - QueryBuilder().leftJoin|innerJoin|leftJoinAndSelect|innerJoinAndSelect|setParameter|setParameters|update|set|delete()
    - {type: DOMPurify, values: [dompurify, dompurify(), isomorphic-dompurify]}
    - {type: zod, values: [zod.z, zod/v4]}
    - type: FreeText()
      values:
        - zod.string|any|unknown|url()
        - joi.string|any()
        - yup.string()
        - FreeText().min|max|length|trim|url|uri|email|optional|nullable|nullish|default|nonempty|required|toLowerCase|describe()
    - {type: Schema(), values: [zod.object|strictObject|enum|number|literal|uuid(), zod.coerce.number(), joi|yup.object(), FreeText()]}
    - {type: Schema(), values: [Schema().strict|partial|required|int|positive|min|max|regex|uuid|refine|optional|default()]}
    - type: Field()
      values:
        - express-validator.body|check|cookie|header|param|query()
        - Field().optional|trim|exists|notEmpty|isString|isLength|isURL|isEmail|withMessage|bail|default|escape()
        - Field().isInt|isFloat|isNumeric|isUUID|isIn|isAlpha|isAlphanumeric|isBoolean|isIP|isFQDN|isMongoId|matches|toInt|toFloat()

  handlers:
    - {calls: [Router().get|post|put|patch|delete|all|use, http|https.createServer], params: [Incoming(), Outgoing()]}
    - {calls: [Fastify().get|post|put|patch|delete|all|route], params: [Incoming(), Reply()]}
    - {calls: [.get|post|put|patch|delete|all], params: [Incoming(), Outgoing()]}
    - {signature: [req|request, reply|rep], params: [Incoming(), Reply()]}
    - {signature: [req|request|argument 1, res|resp|response], params: [Incoming(), Outgoing()]}
    - {functions: [GET, POST, PUT, PATCH, DELETE, HEAD], params: [WebRequest(), Props()]}
    - {functions: [middleware, proxy, default], files: ["{,src/}{middleware,proxy}.{js,ts}"], signature: [req|request], params: [WebRequest()]}
    - functions: [getServerSideProps]
      params: [PageContext()]
      returns: {kind: open-redirect, args: [redirect.destination]}
    - {files: ["**/app/**/page.{js,jsx,ts,tsx}"], signature: [argument 1|props], params: [Props()]}
    - {files: ["**/app/**", "**/actions/**", "**/actions.{js,ts}"], signature: [formData], params: [FormInput()]}
    - {directive: use server, inputs: all}

  sources:
    - values: [Incoming().query|body|params|cookies|signedCookies, PageContext().query|params, Props().params|searchParams]
      structured: true
    - {values: [WebRequest().json|formData()], structured: true}
    - {values: [Incoming().param(), WebRequest().text(), WebRequest().nextUrl.searchParams, WebRequest().cookies, FormInput()]}
    # Multer keeps only the base name of an upload.
    - {values: [Incoming().file|files.originalname], except: [path-traversal]}
    - {values: [next/headers.cookies(), next/navigation.useSearchParams|useParams()]}
    - {values: [next/router.useRouter().query]}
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
        - drizzle-orm.sql.raw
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
    - {kind: code-evaluation, calls: [Function], args: [all]}
    - {kind: code-evaluation, calls: [require], unless: &json '\.json"\)+$'}
    - {kind: path-traversal, calls: [require], matches: *json}
    - kind: path-traversal
      calls:
        - fs.readFile|readFileSync|writeFile|writeFileSync|appendFile|appendFileSync|createReadStream|createWriteStream
        - fs.open|openSync|unlink|unlinkSync|rm|rmSync|rmdir|rmdirSync|readdir|readdirSync|mkdir|mkdirSync
        - fs.remove|removeSync|outputFile|readJson|writeJson
    - {kind: path-traversal, calls: [fs.rename|renameSync|copyFile|copyFileSync|cp|copy|move], args: [0, 1]}
    - {kind: path-traversal, calls: [Outgoing().sendFile|download], harmless_with: [root]}
    - kind: ssrf
      calls:
        - fetch|axios|got|ky|request|needle
        - axios|got|ky|superagent|needle|request.get|post|put|patch|delete|head|request
        - http|https.get|request
        - undici.request
        - .goto
      args: [0, url, uri, baseURL, host, hostname]
      doubted_by: [lookup, dispatcher]
    - {kind: xss, calls: [Outgoing().send], when: text}
    - {kind: xss, calls: [Outgoing().write|end], when: sniffed}
    - {kind: xss, calls: [Reply().send, Response, next/server.NextResponse], when: html}
    - {kind: xss, calls: [dangerouslySetInnerHTML], args: [__html]}
    - {kind: open-redirect, calls: [Outgoing().redirect|location, Reply().redirect], args: [0, 1]}
    - {kind: open-redirect, calls: [Response.redirect, next/server.NextResponse.redirect, next/navigation.redirect|permanentRedirect]}
    - {kind: open-redirect, calls: [Outgoing().setHeader|set|header, Reply().header], matches: '\("[Ll]ocation"', args: [1]}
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
        - JSON.parse
        - url.parse|resolve
        - lodash.trim|pick|omit|merge|cloneDeep|toString
    - {effect: derive, calls: [Buffer.from|concat, lodash.get]}
    - {effect: decode, calls: [decodeURIComponent|decodeURI|unescape|atob, querystring|qs.parse]}
    - {effect: wrap, calls: [util.promisify, react.use|cache, fastify-plugin]}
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
    - {effect: content-type, calls: [Outgoing().type|contentType|set|header|setHeader|writeHead, Reply().type|header|headers]}
    - {effect: exit, calls: [process.exit, next/navigation.redirect|permanentRedirect|notFound]}
    - {effect: shape, calls: [zod.object|strictObject, joi|yup.object, Schema().strict|partial]}
    - {effect: parse, calls: [Schema().parse|parseAsync|validateAsync|validateSync]}
    - {effect: safe-parse, calls: [Schema().safeParse|safeParseAsync|validate]}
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
    - {calls: [encodeURI], kinds: [xss]}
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
    - {calls: [isNaN, Number.isNaN], when: "false"}

  checks:
    - {rule: tls-check-disabled, settings: [rejectUnauthorized, strictSSL], matches: '=false$'}
    - {rule: tls-check-disabled, settings: [NODE_TLS_REJECT_UNAUTHORIZED], matches: '="?0"?$'}
    - {rule: weak-password-hash, calls: [crypto.createHash().update, md5, sha1], matches: '(?i)(md5|sha-?(1|256)).*\([^"]*(passw|pwd)'}
    - {rule: unverified-token, settings: [algorithms], matches: '"none"'}
    - {rule: weak-cipher, calls: [crypto.createCipheriv|createCipher], matches: '(?i)\("(des|rc4|[^"]*-ecb)'}
