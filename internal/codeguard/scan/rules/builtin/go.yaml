# Go. Names that start with a capital, such as Incoming, are types that only
# these rules know. A module's major version is left out of its path.
go:
  types:
    - {type: Gin(), values: [github.com/gin-gonic/gin.Context(), Gin().Copy()]}
    - {type: Echo(), values: [github.com/labstack/echo.Context()]}
    - {type: Fiber(), values: [github.com/gofiber/fiber.Ctx(), Fiber().Status|Type()]}
    - {type: Incoming(), values: [Gin().Request, Echo().Request(), Incoming().WithContext()]}
    - {type: net/http.ResponseWriter(), values: [Gin().Writer, Echo().Response(), Echo().Response().Writer]}
    - {type: FiberRedirect(), values: [Fiber().Redirect(), FiberRedirect().Status|With|WithInput()]}
    - type: Database()
      values:
        - database/sql.DB|Tx|Conn|Open()
        - github.com/jmoiron/sqlx.DB|Tx|Open|Connect|MustConnect()
        - Database().Begin|BeginTx|Beginx|Conn()
    - type: Postgres()
      values: [github.com/jackc/pgx.Conn|Tx|Connect(), github.com/jackc/pgx/pgxpool.Pool|New|Connect()]
    - type: Gorm()
      values: [gorm.io/gorm.DB|Open(), Gorm().Model|Table|Where|Or|Order|Select|Joins|Group|Limit|Offset|WithContext|Preload|Debug|Begin()]
    - type: Squirrel()
      values:
        - github.com/Masterminds/squirrel.Select|Update|Delete|SelectBuilder()
        - github.com/Masterminds/squirrel.StatementBuilder
        - Squirrel().Select|Update|Delete|From|Where|Join|LeftJoin|GroupBy|Having|OrderBy|Limit|Offset|Set|PlaceholderFormat|RunWith()
    - type: Resty()
      values:
        - github.com/go-resty/resty.New|Client().R()
        - Resty().SetContext|SetHeader|SetHeaders|SetBody|SetResult|SetAuthToken|SetQueryParam|SetQueryParams()
    - {type: github.com/redis/go-redis, values: [github.com/go-redis/redis]}
    - {type: Redis(), values: [github.com/redis/go-redis.Client|ClusterClient|UniversalClient|NewClient|NewClusterClient()]}
    - {type: net/http.Client(), values: [net/http.DefaultClient]}
    - {type: os, values: [io/ioutil]}
    - {type: TextTemplate(), values: [text/template.Template|New|Must|ParseFiles|ParseGlob(), TextTemplate().Parse|Funcs()]}
    - {type: HTMLTemplate(), values: [html/template.Template|New|Must(), HTMLTemplate().Funcs()]}
    - {type: Base64(), values: [encoding/base64.StdEncoding|URLEncoding|RawStdEncoding|RawURLEncoding]}
    - {type: regexp.Regexp(), values: [regexp.MustCompile|Compile()]}
    - {type: Decoder(), values: [encoding/json|encoding/xml.NewDecoder()]}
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
        - Incoming().FormValue|PostFormValue|PathValue()
        - net/http.Request().FormValue|PostFormValue|PathValue|Cookie|Cookies() # Only servers call these.
        - Incoming().Cookie|Cookies()
        - Incoming().Form|PostForm|MultipartForm|Body
        - Gin().Query|DefaultQuery|GetQuery|QueryArray|QueryMap|Param|PostForm|DefaultPostForm|GetPostForm|PostFormArray|Cookie|GetRawData()
        - Gin().GetQueryArray|GetQueryMap|GetPostFormArray|PostFormMap|GetPostFormMap()
        - Gin().Params
        - Echo().QueryParam|QueryParams|Param|FormValue|FormParams|Cookie()
        - Fiber().Query|Queries|Params|AllParams|FormValue|Cookies|Body|BodyRaw()
        - github.com/gorilla/mux.Vars()
        - github.com/go-chi/chi.URLParam|URLParamFromCtx()
        - github.com/julienschmidt/httprouter.Params().ByName()
    # These give the type that they are asked for, or that of their default.
    - {values: [github.com/gofiber/fiber.Query|Params()], matches: '^[\w.]+(\[string\]\(|\(\w+, "[^"]*", ")'}
    - {values: [github.com/go-chi/render.Decode()], into: 1, structured: true}
    - values:
        - Gin().Bind|BindJSON|BindQuery|BindUri|BindXML|ShouldBind|ShouldBindJSON|ShouldBindQuery|ShouldBindUri|ShouldBindXML|ShouldBindWith()
        - Gin().ShouldBindBodyWith|ShouldBindBodyWithJSON|ShouldBindYAML()
        - Echo().Bind()
        - Fiber().BodyParser|QueryParser|ParamsParser|ReqHeaderParser|CookieParser()
        - Fiber().Bind().Body|JSON|XML|Form|Query|URI|Cookie|All()
        - github.com/gorilla/schema.NewDecoder|Decoder().Decode()
      into: 0
      structured: true
    # Go keeps only the base name of an upload.
    - {values: [Incoming().FormFile(), Gin().FormFile(), Echo().FormFile(), Fiber().FormFile()], except: [path-traversal]}
    - {values: [Incoming().Header, Incoming().UserAgent|Referer(), Gin().GetHeader(), Fiber().Get()], except: [open-redirect]}
    - {values: [Incoming().URL.Path|RawQuery, Incoming().RequestURI], except: [open-redirect, ssrf]}

  sinks:
    - {kind: sql-injection, calls: [Database().Query|QueryRow|Exec|Prepare|Queryx|QueryRowx|MustExec|NamedExec|NamedQuery]}
    - {kind: sql-injection, calls: [Database().QueryContext|QueryRowContext|ExecContext|PrepareContext|Get|Select, Postgres().Query|QueryRow|Exec], args: [1]}
    - {kind: sql-injection, calls: [Database().GetContext|SelectContext], args: [2]}
    - {kind: sql-injection, calls: [Gorm().Raw|Exec|Where|Or|Not|Order|Group|Having|Joins|Table]}
    - {kind: sql-injection, calls: [Squirrel().From|Where|Join|LeftJoin|GroupBy|Having|OrderBy]}
    - {kind: sql-injection, calls: [.Query|QueryRow|Exec|Prepare|Raw], when: sql}
    - {kind: sql-injection, calls: [.QueryContext|QueryRowContext|ExecContext|PrepareContext], args: [1], when: sql}
    - {kind: command-injection, calls: [os/exec.Command], when: argv}
    - {kind: command-injection, calls: [os/exec.CommandContext], args: [1], when: argv}
    - kind: code-evaluation
      calls: [Interpreter().RunString|Run|Eval|DoString, TextTemplate().Parse, HTMLTemplate().Parse, github.com/expr-lang/expr.Eval|Compile]
    - {kind: code-evaluation, calls: [Redis().Eval|EvalRO|ScriptLoad], args: [1]}
    - {kind: code-evaluation, calls: [.Find|FindOne|CountDocuments|UpdateOne|UpdateMany|DeleteOne|DeleteMany], args: [$where]}
    - {kind: path-traversal, calls: [os.Open|OpenFile|Create|ReadFile|WriteFile|ReadDir|Remove|RemoveAll|Mkdir|MkdirAll, Gin().File|FileAttachment, Echo().File|Attachment|Inline, Fiber().SendFile|Download]}
    - {kind: path-traversal, calls: [os.Rename], args: [0, 1]}
    - {kind: path-traversal, calls: [Gin().SaveUploadedFile, Fiber().SaveFile], args: [1]}
    - {kind: path-traversal, calls: [net/http.ServeFile], args: [2]}
    - {kind: ssrf, calls: [net/http.Get|Head|Post|PostForm, net/http/httputil.NewSingleHostReverseProxy]}
    - {kind: ssrf, calls: [net.Dial|DialTimeout], args: [1]}
    - {kind: ssrf, calls: [github.com/gofiber/fiber/middleware/proxy.Do|DoRedirects|DoTimeout|DoDeadline], args: [1], doubted_by: &own-client [WithClient, Dial]}
    - {kind: ssrf, calls: [github.com/gofiber/fiber/middleware/proxy.Forward, github.com/gofiber/fiber.Get|Head|Post|Put|Patch|Delete], doubted_by: *own-client}
    # A client can refuse private addresses as it dials.
    - {kind: ssrf, calls: [net/http.Client().Get|Head|Post|PostForm, Resty().Get|Head|Post|Put|Patch|Delete], doubted_by: &dialer [Control, ControlContext, IsPrivate]}
    - {kind: ssrf, calls: [net/http.NewRequest], args: [1], doubted_by: *dialer}
    - {kind: ssrf, calls: [net/http.NewRequestWithContext], args: [2], doubted_by: *dialer}
    - {kind: xss, calls: [net/http.ResponseWriter().Write|WriteString], when: sniffed}
    - {kind: xss, calls: [html/template.HTML|JS|HTMLAttr]}
    - {kind: xss, calls: [Gin().Data, Echo().Blob], args: [2], when: html}
    - {kind: xss, calls: [Gin().Data, Echo().Blob], args: [2], matches: &html-constant '\.MIME(Text)?HTML'}
    - {kind: xss, calls: [Gin().String], args: [1, 2, 3], when: html}
    - {kind: xss, calls: [Echo().HTML|HTMLBlob], args: [1]}
    - {kind: xss, calls: [Fiber().SendString|Send|WriteString], when: html}
    - {kind: open-redirect, calls: [Fiber().Redirect|Location, FiberRedirect().To]}
    - {kind: xss, calls: [TextTemplate().Execute|ExecuteTemplate], matches: '\((w|rw|res|\w+\.Writer),', args: [1, 2], when: deep}
    - {kind: open-redirect, calls: [net/http.Redirect], args: [2]}
    - {kind: open-redirect, calls: [Gin().Redirect, Echo().Redirect], args: [1]}
    - {kind: open-redirect, calls: [net/http.ResponseWriter().Header().Set|Add, Gin().Header], matches: '\("[Ll]ocation"', args: [1]}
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
        - encoding/json|encoding/xml.NewDecoder
        - net/url.Parse|ParseRequestURI
        - path/filepath.FromSlash|ToSlash
    - {effect: derive, calls: [strings.TrimPrefix|TrimSuffix|Split|SplitN|Fields|Cut|CutPrefix|Title, path|path/filepath.Dir, net/http.MaxBytesReader]}
    - {effect: decode, calls: [net/url.QueryUnescape|PathUnescape|ParseQuery, encoding/hex.DecodeString, html.UnescapeString, Base64().DecodeString]}
    - {effect: decode, calls: [encoding/base64|encoding/base32|encoding/hex.NewDecoder, compress/gzip|compress/zlib|compress/flate.NewReader]}
    - {effect: fill, calls: [Decoder().Decode, encoding/json|encoding/xml.Unmarshal, github.com/go-chi/render.DecodeJSON|DecodeXML|DecodeForm]}
    # Without options, Markdown keeps the HTML that is in it.
    - {effect: derive, calls: [github.com/russross/blackfriday.Run|MarkdownCommon|MarkdownBasic], unless: ','}
    - {effect: derive, calls: [github.com/gomarkdown/markdown.ToHTML], matches: ', nil\)$'}
    - {effect: normalise, calls: [path|path/filepath.Join|Clean|Abs|Rel|EvalSymlinks]}
    - {effect: path, calls: [net/url.JoinPath]}
    - {effect: concat, calls: [fmt.Sprint|Sprintln, net.JoinHostPort]}
    - {effect: format, calls: [fmt.Sprintf]}
    - {effect: print, calls: [fmt.Fprintf|Fprint|Fprintln, io.WriteString]}
    - {effect: join, calls: [strings.Join]}
    - {effect: append, calls: [strings.Builder().WriteString|Write, bytes.Buffer().WriteString|Write]}
    - {effect: appended, calls: [append]}
    - {effect: get, calls: [.Get]}
    - {effect: entries, calls: [range]}
    - {effect: contains, calls: [slices|strings.Contains, golang.org/x/exp/slices.Contains, strings.ContainsAny|ContainsRune]}
    - {effect: equal, calls: [strings.EqualFold]}
    - {effect: prefix, calls: [strings.HasPrefix]}
    - {effect: suffix, calls: [strings.HasSuffix]}
    - {effect: regex, calls: [regexp.MustCompile|Compile]}
    - {effect: match, calls: [regexp.MatchString, regexp.Regexp().MatchString|Match|FindString|FindStringSubmatch]}
    - {effect: replace, calls: [strings.ReplaceAll|Replace]}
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
    - {calls: [github.com/alessio/shellescape.Quote, al.essio.dev/pkg/shellescape.Quote], kinds: [command-injection]}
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
