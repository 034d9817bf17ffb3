# Go. Names that start with a capital, such as Incoming, are types that only
# these rules know. A module's major version is left out of its path.
go:
  types:
    - {type: Gin(), values: [github.com/gin-gonic/gin.Context(), Gin().Copy()]}
    - {type: Echo(), values: [github.com/labstack/echo.Context()]}
    - {type: Fiber(), values: [github.com/gofiber/fiber.Ctx(), Fiber().Status|Type|Req|Res()]}
    - {type: Incoming(), values: [Gin().Request, Echo().Request(), Incoming().WithContext|Clone()]}
    - {type: Multipart(), values: [Incoming().MultipartForm, Gin().MultipartForm(), Echo().MultipartForm(), Fiber().MultipartForm()]}
    - {type: FiberBind(), values: [Fiber().Bind(), FiberBind().WithAutoHandling|WithoutAutoHandling()]}
    - {type: FastRequest(), values: [Fiber().Context|RequestCtx|Request(), FastRequest().URI()]}
    - {type: Socket(), values: [github.com/gorilla/websocket.Upgrader().Upgrade()]}
    - {type: net/http.ResponseWriter(), values: [Gin().Writer, Echo().Response(), Echo().Response().Writer]}
    - {type: FiberRedirect(), values: [Fiber().Redirect(), FiberRedirect().Status|With|WithInput()]}
    - type: Database()
      values:
        - database/sql.DB|Tx|Conn|Open()
        - github.com/jmoiron/sqlx.DB|Tx|Open|Connect|MustConnect()
        - Database().Begin|BeginTx|Beginx|BeginTxx|MustBegin|MustBeginTx|Conn|Connx()
    - type: Postgres()
      values: [github.com/jackc/pgx.Conn|Tx|Connect(), github.com/jackc/pgx/pgxpool.Pool|Conn|New|NewWithConfig|Connect(), Postgres().Begin|BeginTx|Acquire()]
    - type: Gorm()
      values:
        - gorm.io/gorm.DB|Open()
        - github.com/jinzhu/gorm.DB|Open()
        - Gorm().Model|Table|Where|Or|Not|Order|Select|Joins|InnerJoins|Group|Having|Distinct|Omit|Limit|Offset()
        - Gorm().WithContext|Preload|Debug|Begin|Unscoped|Scopes|Session|Clauses|Count()
    - type: Bun()
      values:
        - github.com/uptrace/bun.DB|IDB|Tx|NewDB|SelectQuery|UpdateQuery|DeleteQuery|QueryBuilder()
        - github.com/go-pg/pg.DB|Connect()
        - Bun().NewSelect|NewUpdate|NewDelete|Model|Table|TableExpr|Column|ColumnExpr|Relation|Join|JoinOn|Set()
        - Bun().Where|WhereOr|WhereGroup|Apply|Group|GroupExpr|Having|Order|OrderExpr|Limit|Offset()
    - type: Xorm()
      values: [xorm.io/xorm.Engine|Session|NewEngine(), Xorm().NewSession|Context|Table|Select|Cols|Where|And|Or|In|Join|GroupBy|Limit()]
    - type: Squirrel()
      values:
        - github.com/Masterminds/squirrel.Select|Update|Delete|SelectBuilder()
        - github.com/Masterminds/squirrel.StatementBuilder
        - Squirrel().Select|Update|Delete|From|Where|Join|LeftJoin|GroupBy|Having|OrderBy|Limit|Offset|Set|PlaceholderFormat|RunWith()
        - Squirrel().Columns|Column|Distinct|InnerJoin|RightJoin|OrderByClause|Prefix|Suffix()
    - type: Resty()
      values:
        - RestyClient().R|NewRequest()
        - Resty().SetFormData|SetPathParam|SetPathParams|SetBasicAuth|SetError|SetOutput|SetDoNotParseResponse()
        - Resty().SetContext|SetHeader|SetHeaders|SetBody|SetResult|SetAuthToken|SetQueryParam|SetQueryParams()
    - {type: RestyClient(), values: [github.com/go-resty/resty.New|Client(), RestyClient().SetTimeout|SetRetryCount|SetHeader|SetHeaders|SetDebug()]}
    - {type: net/http.Client(), values: [github.com/hashicorp/go-retryablehttp, github.com/hashicorp/go-retryablehttp.Client|NewClient()]}
    - {type: Browser(), values: [github.com/go-rod/rod.New|Browser(), Browser().MustConnect|ControlURL|Timeout|Context()]}
    - {type: Shell(), values: [golang.org/x/crypto/ssh.Session(), golang.org/x/crypto/ssh.Client|Dial().NewSession()]}
    - {type: YAML, values: [gopkg.in/yaml.v2|v3, sigs.k8s.io/yaml, github.com/goccy/go-yaml]}
    - {type: encoding/json, values: [github.com/json-iterator/go, github.com/goccy/go-json, github.com/bytedance/sonic]}
    - {type: github.com/redis/go-redis, values: [github.com/go-redis/redis]}
    - {type: Redis(), values: [github.com/redis/go-redis.Client|ClusterClient|UniversalClient|NewClient|NewClusterClient()]}
    - {type: net/http.Client(), values: [net/http.DefaultClient]}
    - {type: os, values: [io/ioutil]}
    - {type: TextTemplate(), values: [text/template.Template|New|Must|ParseFiles|ParseGlob(), TextTemplate().Parse|Funcs|Option|Delims|New()]}
    - {type: HTMLTemplate(), values: [html/template.Template|New|Must(), HTMLTemplate().Funcs|Option|Delims|New()]}
    - {type: Base64(), values: [encoding/base64.StdEncoding|URLEncoding|RawStdEncoding|RawURLEncoding]}
    - {type: regexp.Regexp(), values: [regexp.MustCompile|Compile()]}
    - {type: Decoder(), values: [encoding/json|encoding/xml|YAML.NewDecoder()]}
    - type: Interpreter()
      values:
        - github.com/dop251/goja.New|Runtime()
        - github.com/robertkrimen/otto.New|Otto()
        - github.com/traefik/yaegi/interp.New|Interpreter()
        - github.com/yuin/gopher-lua.NewState|LState()

  inert:
    - int|int8|int16|int32|int64|uint|uint16|uint32|uint64|float32|float64|bool()
    - time.Time|Duration()
    - net.IP()
    - github.com/google/uuid.UUID()

  handlers:
    - {types: [net/http.ResponseWriter(), net/http.Request()], params: [net/http.ResponseWriter(), Incoming()]}

  sources:
    - values:
        - Incoming().URL.Query()
        - Incoming().FormValue|PostFormValue()
        - net/http.Request().FormValue|PostFormValue|Cookie|Cookies() # Only servers call these.
        - Incoming().Cookie|Cookies()
        - Incoming().Form|PostForm|Body
        - Incoming().BasicAuth()
        - Multipart().Value
        - Socket().ReadMessage()
        - Gin().Query|DefaultQuery|GetQuery|QueryArray|QueryMap|Param|PostForm|DefaultPostForm|GetPostForm|PostFormArray|Cookie|GetRawData()
        - Gin().GetQueryArray|GetQueryMap|GetPostFormArray|PostFormMap|GetPostFormMap()
        - Gin().Params
        - Echo().QueryParam|QueryParams|Param|FormValue|FormParams|Cookie|Cookies()
        - Echo().ParamValues|QueryParamOr|ParamOr|FormValueOr|FormValues()
        - Fiber().Query|Queries|FormValue|Cookies|Body|BodyRaw()
        - FastRequest().Body|PostBody|FormValue|QueryArgs|PostArgs()
        - github.com/julienschmidt/httprouter.Params().ByName()
    - values:
        - Incoming().PathValue()
        - net/http.Request().PathValue()
        - Fiber().Params|AllParams()
        - github.com/gorilla/mux.Vars()
        - github.com/go-chi/chi.URLParam|URLParamFromCtx()
        - github.com/go-chi/chi.RouteContext().URLParam()
      routed: true
    # These give the type that they are asked for, or that of their default.
    - {values: [github.com/gofiber/fiber.Query()], matches: &as-text '^[\w.]+(\[string\]\(|\(\w+, "[^"]*", ")'}
    - {values: [github.com/gofiber/fiber.Params()], matches: *as-text, routed: true}
    - {values: [github.com/go-chi/render.Decode(), github.com/labstack/echo.BindBody|BindQueryParams|BindPathValues()], into: 1, structured: true}
    - {values: [github.com/labstack/echo.DefaultBinder().BindBody|BindQueryParams|BindPathParams|BindHeaders()], into: 1, structured: true}
    - {values: [github.com/labstack/echo.QueryParamsBinder|PathParamsBinder|FormFieldBinder().String|MustString|Strings()], into: 1}
    - values:
        - Gin().Bind|BindJSON|BindQuery|BindUri|BindXML|ShouldBind|ShouldBindJSON|ShouldBindQuery|ShouldBindUri|ShouldBindXML|ShouldBindWith()
        - Gin().ShouldBindBodyWith|ShouldBindBodyWithJSON|ShouldBindBodyWithXML|ShouldBindBodyWithYAML|ShouldBindYAML|ShouldBindTOML()
        - Gin().ShouldBindHeader|BindHeader|BindYAML|BindTOML|BindWith|MustBindWith()
        - Socket().ReadJSON()
        - Echo().Bind()
        - Fiber().BodyParser|QueryParser|ParamsParser|ReqHeaderParser|CookieParser()
        - FiberBind().Body|JSON|XML|CBOR|Form|Query|URI|Cookie|Header|All()
        - github.com/gorilla/schema.NewDecoder|Decoder().Decode()
      into: 0
      structured: true
    # Go keeps only the base name of an upload.
    - {values: [Incoming().FormFile(), Gin().FormFile(), Echo().FormFile(), Fiber().FormFile()], except: [path-traversal]}
    - {values: [Multipart().File, Incoming().MultipartReader()], except: [path-traversal]}
    - {values: [Incoming().Header, Incoming().UserAgent|Referer(), Gin().GetHeader(), Fiber().Get|GetReqHeaders()], except: [open-redirect]}
    - {values: [Incoming().URL.Path|RawQuery, Incoming().RequestURI], except: [open-redirect, ssrf]}
    - values: [Incoming().Host, Incoming().URL.String|RequestURI|EscapedPath(), Echo().QueryString(), Fiber().OriginalURL|Path|Hostname()]
      except: [open-redirect, ssrf, xss, path-traversal]

  sinks:
    - {kind: sql-injection, calls: [Database().Query|QueryRow|Exec|Prepare|Queryx|QueryRowx|MustExec|NamedExec|NamedQuery|Preparex|PrepareNamed, github.com/jackc/pgx.Batch().Queue]}
    - {kind: sql-injection, calls: [Database().QueryxContext|QueryRowxContext|MustExecContext|NamedExecContext|NamedQueryContext|PreparexContext], args: [1]}
    - {kind: sql-injection, calls: [Database().QueryContext|QueryRowContext|ExecContext|PrepareContext|Get|Select, Postgres().Query|QueryRow|Exec], args: [1]}
    - {kind: sql-injection, calls: [Database().GetContext|SelectContext, github.com/jmoiron/sqlx.Get|Select], args: [2]}
    - {kind: sql-injection, calls: [github.com/jmoiron/sqlx.GetContext|SelectContext, github.com/georgysavva/scany/pgxscan.Get|Select], args: [3]}
    - {kind: sql-injection, calls: [Gorm().Raw|Exec|Where|Or|Not|Order|Group|Having|Joins|InnerJoins|Table|Select|Distinct|Pluck, gorm.io/gorm.Expr]}
    # A string in the place of a primary key is a condition, but a list of keys is bound.
    - {kind: sql-injection, calls: [Gorm().First|Last|Take], args: [1]}
    - {kind: sql-injection, calls: [Gorm().Find|Delete], args: [1], matches: '(?i)(id|" \+ .*|sprintf\(.*|(param|params|query|value)\("\w+"\))\)$'}
    - {kind: sql-injection, calls: [Bun().NewRaw|Where|WhereOr|Having|Join|JoinOn|Set|TableExpr|ColumnExpr|GroupExpr|OrderExpr, github.com/uptrace/bun.Safe]}
    - {kind: sql-injection, calls: [Xorm().SQL|Query|QueryString|Exec|Select|Where|And|Or|GroupBy|Having|OrderBy, github.com/doug-martin/goqu.L|Literal]}
    - {kind: sql-injection, calls: [Squirrel().From|Where|Join|LeftJoin|InnerJoin|RightJoin|Having|Column|OrderByClause|Prefix|Suffix, github.com/Masterminds/squirrel.Expr]}
    - {kind: sql-injection, calls: [Squirrel().Select|Columns|GroupBy|OrderBy, github.com/Masterminds/squirrel.Select], args: [all]}
    - {kind: sql-injection, calls: [.Query|QueryRow|Exec|Prepare|Raw], when: sql}
    - {kind: sql-injection, calls: [.QueryContext|QueryRowContext|ExecContext|PrepareContext|Query|QueryRow|Exec|Get|Select], args: [1], when: sql}
    - {kind: sql-injection, calls: [.GetContext|SelectContext], args: [2], when: sql}
    - {kind: command-injection, calls: [os/exec.Command, syscall.Exec|ForkExec, os.StartProcess], when: argv}
    - {kind: command-injection, calls: [Shell().Run|Start|Output|CombinedOutput]}
    - {kind: command-injection, calls: [os/exec.CommandContext], args: [1], when: argv}
    - kind: code-evaluation
      calls: [Interpreter().RunString|Run|Eval|DoString, TextTemplate().Parse, HTMLTemplate().Parse, github.com/expr-lang/expr.Eval|Compile]
    - {kind: code-evaluation, calls: [Redis().Eval|EvalRO|ScriptLoad, Interpreter().RunScript, github.com/dop251/goja.Compile], args: [1]}
    - {kind: code-evaluation, calls: [github.com/flosch/pongo2.FromString|FromBytes, github.com/aymerick/raymond.Render|Parse, github.com/chromedp/chromedp.Evaluate, plugin.Open]}
    - {kind: code-evaluation, calls: [.Find|FindOne|CountDocuments|UpdateOne|UpdateMany|DeleteOne|DeleteMany], args: [$where]}
    - {kind: path-traversal, calls: [os.Open|OpenFile|Create|ReadFile|WriteFile|ReadDir|Remove|RemoveAll|Mkdir|MkdirAll, Gin().File|FileAttachment, Echo().File|Attachment|Inline, Fiber().SendFile|Download]}
    - {kind: path-traversal, calls: [os.Rename|Symlink|Link], args: [0, 1]}
    - kind: path-traversal
      calls:
        - os.Chmod|Chown|Truncate|DirFS|OpenRoot|CreateTemp|MkdirTemp
        - path/filepath.Walk|WalkDir|Glob
        - net/http.Dir
        - archive/zip.OpenReader
        - html/template|text/template.ParseFiles|ParseGlob
        - github.com/disintegration/imaging.Open
        - github.com/xuri/excelize.OpenFile
        - github.com/xuri/excelize.NewFile|OpenFile|File().SaveAs
    - {kind: path-traversal, calls: [github.com/disintegration/imaging.Save], args: [1]}
    - {kind: path-traversal, calls: [Gin().SaveUploadedFile, Fiber().SaveFile], args: [1]}
    - {kind: path-traversal, calls: [net/http.ServeFile], args: [2]}
    - {kind: ssrf, calls: [net/http.Get|Head|Post|PostForm, net/http/httputil.NewSingleHostReverseProxy]}
    - {kind: ssrf, calls: [net/http/httputil.ProxyRequest().SetURL], doubted_by: [Control, ControlContext, IsPrivate]}
    - {kind: ssrf, calls: [net.Dial|DialTimeout, crypto/tls.Dial, github.com/valyala/fasthttp.Get|GetTimeout|Post], args: [1]}
    - kind: ssrf
      calls:
        - github.com/gocolly/colly.NewCollector|Collector().Visit|Post
        - github.com/chromedp/chromedp.Navigate
        - Browser().MustPage
        - github.com/PuerkitoBio/goquery.NewDocument
        - github.com/mmcdole/gofeed.NewParser|Parser().ParseURL|ParseURLWithContext
        - github.com/gorilla/websocket.DefaultDialer.Dial
        - RestyClient().SetBaseURL
      doubted_by: [Control, ControlContext, IsPrivate, AllowedDomains, URLFilters, WithTransport, SetTransport]
    - {kind: ssrf, calls: [github.com/gofiber/fiber/middleware/proxy.Do|DoRedirects|DoTimeout|DoDeadline], args: [1], doubted_by: &own-client [WithClient, Dial]}
    - {kind: ssrf, calls: [github.com/gofiber/fiber/middleware/proxy.Forward, github.com/gofiber/fiber.Get|Head|Post|Put|Patch|Delete], doubted_by: *own-client}
    # A client can refuse private addresses as it dials.
    - {kind: ssrf, calls: [net/http.Client().Get|Head|Post|PostForm, Resty().Get|Head|Post|Put|Patch|Delete], doubted_by: &dialer [Control, ControlContext, IsPrivate]}
    - {kind: ssrf, calls: [net/http.NewRequest, github.com/hashicorp/go-retryablehttp.NewRequest, Resty().Execute], args: [1], doubted_by: *dialer}
    - {kind: ssrf, calls: [net/http.Client().Do], args: [0.URL], doubted_by: *dialer}
    - {kind: ssrf, calls: [net/http.NewRequestWithContext], args: [2], doubted_by: *dialer}
    - {kind: xss, calls: [net/http.ResponseWriter().Write|WriteString], when: sniffed}
    - {kind: xss, calls: [html/template.HTML|JS|JSStr|HTMLAttr, github.com/a-h/templ.Raw]}
    - {kind: xss, calls: [github.com/go-chi/render.HTML], args: [2]}
    - {kind: xss, calls: [Gin().DataFromReader], args: [3], when: html}
    - {kind: xss, calls: [Gin().Data, Echo().Blob|Stream], args: [2], when: html}
    - {kind: xss, calls: [Gin().Data, Echo().Blob], args: [2], matches: &html-constant '\.MIME(Text)?HTML'}
    - {kind: xss, calls: [Gin().String], args: [1, 2, 3], when: html}
    - {kind: xss, calls: [Echo().HTML|HTMLBlob], args: [1]}
    - {kind: xss, calls: [Fiber().SendString|Send|SendStream|Write|WriteString], when: html}
    - {kind: xss, calls: [Fiber().Writef], args: [all], when: html}
    - {kind: open-redirect, calls: [Fiber().Redirect|Location, FiberRedirect().To]}
    - {kind: xss, calls: [TextTemplate().Execute|ExecuteTemplate], matches: '\((w|rw|res|\w+\.Writer),', args: [1, 2], when: deep}
    - {kind: open-redirect, calls: [net/http.Redirect], args: [2]}
    - {kind: open-redirect, calls: [Gin().Redirect, Echo().Redirect], args: [1]}
    - {kind: open-redirect, calls: [net/http.ResponseWriter().Header().Set|Add, Gin().Header, Fiber().Set], matches: '\("[Ll]ocation"', args: [1]}
    - {kind: unsafe-deserialisation, calls: [encoding/gob.NewDecoder]}

  effects:
    - effect: same
      calls:
        - string
        - .String|Bytes
        - strings|bytes.TrimSpace|Trim|TrimLeft|TrimRight|ToLower|ToUpper|Clone|NewReader|NewBuffer|NewBufferString
        - io|os.ReadAll|LimitReader|NopCloser
        - cmp.Or
        - bufio.NewReader|NewScanner
        - encoding/json|encoding/xml|YAML.NewDecoder
        - os.ExpandEnv
        - os/exec.LookPath
        - github.com/spf13/cast.ToString
        - net/url.Parse|ParseRequestURI
        - path/filepath.FromSlash|ToSlash
    - {effect: derive, calls: [strings|bytes.TrimPrefix|TrimSuffix|Split|SplitN|Fields|Cut|CutPrefix|Title, path|path/filepath.Dir, net/http.MaxBytesReader]}
    - {effect: derive, calls: [strings|bytes.CutSuffix|SplitAfter|SplitSeq|FieldsSeq|Lines|Repeat|ToTitle|ToValidUTF8, net.SplitHostPort, .ResolveReference]}
    - {effect: derive, calls: [encoding/csv.NewReader, github.com/google/shlex.Split]}
    - {effect: wrap, calls: [slices|maps.Clone, slices.Compact|Collect|Sorted|Values, github.com/samber/lo.Uniq|Compact|FromPtr|ToPtr]}
    - {effect: decode, calls: [net/url.QueryUnescape|PathUnescape|ParseQuery, encoding/hex.DecodeString, html.UnescapeString, strconv.Unquote, Base64().DecodeString]}
    - {effect: decode, calls: [encoding/base64|encoding/base32|encoding/hex.NewDecoder, compress/gzip|compress/zlib|compress/flate.NewReader]}
    - {effect: fill, calls: [Decoder().Decode, encoding/json|encoding/xml|YAML.Unmarshal, github.com/go-chi/render.DecodeJSON|DecodeXML|DecodeForm]}
    - {effect: fill, calls: [github.com/mitchellh/mapstructure.Decode, github.com/go-viper/mapstructure.Decode]}
    # Without options, Markdown keeps the HTML that is in it.
    - {effect: derive, calls: [github.com/russross/blackfriday.Run|MarkdownCommon|MarkdownBasic], unless: ','}
    - {effect: derive, calls: [github.com/gomarkdown/markdown.ToHTML], matches: ', nil\)$'}
    - {effect: normalise, calls: [path|path/filepath.Join|Clean|Abs|Rel|EvalSymlinks]}
    - {effect: path, calls: [net/url.JoinPath]}
    - {effect: concat, calls: [fmt.Sprint|Sprintln, net.JoinHostPort]}
    - {effect: format, calls: [fmt.Sprintf]}
    - {effect: print, calls: [fmt.Fprintf|Fprint|Fprintln, io.WriteString]}
    - {effect: join, calls: [strings|bytes.Join]}
    - {effect: append, calls: [strings.Builder().WriteString|Write, bytes.Buffer().WriteString|Write|ReadFrom]}
    - {effect: appended, calls: [append]}
    - {effect: chain, calls: [slices.Concat]}
    - {effect: sublist, calls: [.slice]}
    - {effect: keys, calls: [maps.Keys, github.com/samber/lo.Keys]}
    - {effect: map, calls: [github.com/samber/lo.Map]}
    - {effect: filter, calls: [github.com/samber/lo.Filter]}
    - {effect: get, calls: [.Get]}
    - {effect: entries, calls: [range]}
    - {effect: contains, calls: [slices|strings.Contains, golang.org/x/exp/slices.Contains, github.com/samber/lo.Contains, strings.ContainsAny|ContainsRune]}
    - {effect: equal, calls: [strings.EqualFold]}
    - {effect: prefix, calls: [strings.HasPrefix]}
    - {effect: suffix, calls: [strings.HasSuffix]}
    - {effect: regex, calls: [regexp.MustCompile|Compile]}
    - {effect: match, calls: [regexp.MatchString, regexp.Regexp().MatchString|Match|FindString|FindStringSubmatch]}
    - {effect: replace, calls: [strings|bytes.ReplaceAll|Replace]}
    - {effect: replacer, calls: [strings.NewReplacer]}
    - {effect: substitute, calls: [regexp.Regexp().ReplaceAllString, strings.NewReplacer().Replace]}
    - {effect: content-type, calls: &set-type [net/http.ResponseWriter().Header().Set|Add, Gin().Header, Fiber().Set|Type]}
    - {effect: html-type, calls: *set-type, matches: *html-constant}
    - {effect: html-type, calls: [Fiber().Type], matches: '\("\.?html",'}
    - {effect: argument, calls: [github.com/jmoiron/sqlx.In|Named, Database().Rebind]}
    - {effect: probe, calls: [os.Stat|Lstat]}
    - {effect: exit, calls: [panic, os.Exit, log.Fatal|Fatalf|Fatalln|Panic|Panicf]}

  sanitisers:
    - calls:
        - len|int|int32|int64|uint|uint64|float64
        - strconv.Atoi|ParseInt|ParseUint|ParseFloat|ParseBool|Itoa|FormatInt
        - github.com/spf13/cast.ToInt|ToInt64|ToUint|ToFloat64|ToBool
        - time.Parse|ParseDuration
        - net.ParseIP
        - net/netip.ParseAddr
        - github.com/google/uuid.Parse|MustParse
        - encoding/hex.EncodeToString
        - Base64().EncodeToString
        - crypto/sha256.Sum256
        - path|path/filepath.Ext
        - fmt.Errorf
        - errors.New
    - {calls: [html.EscapeString, html/template|text/template.HTMLEscapeString|JSEscapeString, .Sanitize|SanitizeBytes, encoding/json.Marshal|MarshalIndent], kinds: [xss]}
    - {calls: [net/url.QueryEscape|PathEscape, .Encode]}
    - {calls: [path|path/filepath.Base, github.com/cyphar/filepath-securejoin.SecureJoin], kinds: [path-traversal]}
    - {calls: [github.com/lib/pq.QuoteIdentifier|QuoteLiteral], kinds: [sql-injection]}
    - {calls: [github.com/alessio/shellescape.Quote, al.essio.dev/pkg/shellescape.Quote, github.com/kballard/go-shellquote.Join], kinds: [command-injection]}
    - {values: [.RawQuery|Fragment, net/url.URL|Parse().Path], kinds: [ssrf, open-redirect]}

  guards:
    - {calls: [strconv.Atoi|ParseInt|ParseUint|ParseFloat, github.com/google/uuid.Parse|Validate, net/netip.ParseAddr, time.Parse], when: "false"}
    - {calls: [net.ParseIP, unicode.IsLetter|IsDigit]}
    - {calls: [path/filepath.IsLocal, io/fs.ValidPath], kinds: [path-traversal]}

  checks:
    - {rule: tls-check-disabled, settings: [InsecureSkipVerify], matches: '=true$'}
    - {rule: weak-password-hash, calls: [crypto/md5|crypto/sha1.Sum, crypto/sha256.Sum256], matches: '(?i)passw|pwd'}
    - {rule: unverified-token, calls: [.ParseUnverified]}
    - {rule: weak-cipher, calls: [crypto/des|crypto/rc4.NewCipher]}
