package secrets

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// wantRemoved checks that the ¤ in a form, once it holds the secret, is found as one kind and is all that is removed.
func wantRemoved(t *testing.T, kind, form, secret string) {
	t.Helper()
	text, want := strings.ReplaceAll(form, "¤", secret), strings.ReplaceAll(form, "¤", Placeholder)
	if got := InText(text).Kinds(); !slices.Equal(got, []string{kind}) {
		t.Errorf("found %v in %q, want %s", got, text, kind)
	} else if got := Redact(text); got != want {
		t.Errorf("%q was redacted as %q", text, got)
	} else if again := InText(got); len(again) > 0 {
		t.Errorf("found %v in the redacted %q", again, got)
	}
	if found, err := InFile(t.Context(), "notes", []byte(text)); err != nil || !slices.Equal(found.Kinds(), []string{kind}) {
		t.Errorf("found %v, %v in a file with %q", found, err, text)
	}
}

func wantNothing(t *testing.T, text string) {
	t.Helper()
	if found := InText(text); len(found) > 0 {
		t.Errorf("found %v in %q", found, text)
	}
}

var (
	passwords = []string{randomText(alphanumeric, 14), randomText(hex, 32), "Wint3r-" + "Otter!", "k9#Lm" + "2$vQx7", "Tq4@z" + "R8^nb", "$unR1se" + "!77", "SuperSecret" + "2031"}
	// Only a form that cannot be code shows that one of these is a password.
	weakPasswords = []string{"marmalade", "plum-otter-violin-gate", "83920174", "hunter2", "Grüße" + "2031", "q7(Lx" + "9&w"}

	envForms = []string{
		"DB_PASSWORD=¤", "export DB_PASSWORD=¤\n", `DB_PASSWORD="¤"`, "DB_PASSWORD='¤'", "A=1\r\nDB_PASSWORD=¤\r\nB=2\r\n",
		"\uFEFFDB_PASSWORD=¤\n", "DB_PASSWORD=¤ # rotated in May", `DB_PASSWORD="¤" # rotated`, "# DB_PASSWORD=¤",
		"environment:\n  - POSTGRES_PASSWORD=¤\n  - TZ=UTC", `  - "MYSQL_ROOT_PASSWORD=¤"`, "  - 'SMTP_PASS=¤'",
		"environment:\r\n  POSTGRES_PASSWORD: ¤\r\n", `  DB_PASSWORD: "¤" # live`, "\uFEFFDB_PASSWORD: ¤",
		"Why does it fail with DB_PASSWORD=¤, when the host is right?", "I set `REDIS_PASSWORD=¤` and restarted.",
		"My file has DB_PASSWORD=¤.", "It fails (I use DB_PASSWORD=“¤”).", "PGPASSWORD=¤ psql -h db", "docker run -e MYSQL_PWD=¤ app",
		"ENV DB_PASSWORD_PROD=¤", `{"file": "A=1\nPASSWORD=¤\nB=2"}`, `{"file": "A=1\nDB_PASSWORD=\"¤\"\n"}`,
	}
	looserEnvForms = []string{
		"DB_PASSWORD = ¤", `DB_PASSWORD = "¤"`, "db_password=¤\n", "spring.datasource.password=¤\n", "[client]\npassword = ¤\n",
		"db_password: ¤\n", `{"DB_PASSWORD": "¤", "A": 1}`, `$env:DB_PASSWORD = "¤"`, "The file says DB_PASSWORD: ¤ and it fails.",
	}
	connectionForms = []string{
		"postgres://app:¤@db.internal:5432/shop?sslmode=require", "DATABASE_URL=mysql://root:¤@10.0.0.4/shop",
		"Why does mongodb+srv://app:¤@c0.mongodb.net/?w=majority time out?", "redis://:¤@cache:6379/0", `"amqp://worker:¤@mq/"`,
		"git clone https://ada:¤@git.example.com/a/@b.git", "smtp://ada@example.com:¤@mail:587", "postgresql://app:¤@[::1]/shop",
		"jdbc:postgresql://db/shop?user=app&password=¤&ssl=true", "jdbc:sqlserver://db:1433;databaseName=shop;password=¤;encrypt=true",
		"Server=db;Database=shop;User Id=sa;Password=¤;", "Data Source=db; User ID=sa; Password=¤; Pooling=true",
		"Driver={ODBC Driver 18};Server=db;Uid=sa;Pwd={¤}", `"Password=¤;User ID=sa"`, "host=db user=app password=¤ dbname=shop",
		"open('host=db password=¤').then(go)", `psql "host=db password='¤'"`, "app:¤@tcp(db:3306)/shop", "jdbc:oracle:thin:app/¤@db:1521/shop",
	}
)

func TestPastedPasswordsAreFoundAndRemoved(t *testing.T) {
	for _, password := range slices.Concat(passwords, weakPasswords) {
		for _, form := range envForms {
			wantRemoved(t, kindPassword, form, password)
		}
		for _, form := range connectionForms {
			if !strings.Contains(password, "&") || !strings.Contains(form, "&") {
				wantRemoved(t, kindConnection, form, password)
			}
		}
	}
	for _, password := range passwords {
		for _, form := range looserEnvForms {
			wantRemoved(t, kindPassword, form, password)
		}
		wantRemoved(t, kindConnection, "cache:6380,password=¤,ssl=True", password)
		wantRemoved(t, kindConnection, "Server = db; Database=shop; Password = ¤;", password)
	}
	wantRemoved(t, kindPassword, `DB_PASSWORD="¤"`, "plum otter; violin # gate")
	wantRemoved(t, kindPassword, `DB_PASSWORD="¤"`, `ab7\"cd9x`)
	wantRemoved(t, kindConnection, "postgres://app:¤@db/shop", "p%40ss%2Fw7rd%20x")
	wantRemoved(t, kindConnection, "postgres://app:¤@db/shop", "Zk3/vR9+qa==")
}

func TestKeysAreFoundByTheirNames(t *testing.T) {
	for _, key := range []string{randomText(alphanumeric+"/+", 40), "/" + randomText(alphanumeric, 38) + "+"} {
		for _, form := range []string{
			"AWS_SECRET_ACCESS_KEY=¤", `export AWS_SECRET_ACCESS_KEY="¤"` + "\r\n", "[default]\naws_secret_access_key = ¤\n",
			`{"SecretAccessKey": "¤"}`, "new S3({secretAccessKey: '¤'})", "aws configure set aws_secret_access_key ¤",
			"AWS Secret Access Key [None]: ¤", "My secret access key is ¤.", "AWS_SECRET_KEY: ¤", "fs.s3.awsSecretAccessKey=¤",
		} {
			wantRemoved(t, kindAWS, form, key)
		}
	}
	for _, key := range []string{randomText(hex, 32), randomText(alphanumeric, 24), randomText(alphanumeric+"/+", 43) + "="} {
		for _, form := range []string{"JWT_SECRET=¤", "SECRET_KEY_BASE=¤", "export BILLING_API_KEY='¤'", "  DEPLOY_TOKEN: ¤\n", "client_secret=¤"} {
			wantRemoved(t, kindSecret, form, key)
		}
	}
	wantRemoved(t, kindConnection, "AccountName=shop;AccountKey=¤;EndpointSuffix=core.windows.net", randomText(alphanumeric+"/+", 86)+"==")
	wantRemoved(t, "github-pat", "https://ada:¤@github.com/a/b", tokens["github-pat"])
}

func TestAnEncodedSettingIsRemoved(t *testing.T) {
	for _, written := range []string{"Tq4%40z!R8", "Tq4%40z%21R8", "Tq4%5ez(R8"} {
		for _, form := range []string{"https://a.example/?q=100%25%20DB_PASSWORD%3D¤&page=2", "https://a.example/?d=postgres%3A%2F%2Fapp%3A¤%40db%2Fshop"} {
			if got, want := Redact(strings.Replace(form, "¤", written, 1)), strings.Replace(form, "¤", Placeholder, 1); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestAPasswordIsRemovedFromTheReply(t *testing.T) {
	password := "Tq4@z<R8^nb"
	found := InText("postgres://app:" + url.QueryEscape(password) + "@db/shop")
	quoted, _ := json.Marshal(password)
	if got := found.Redact("Escape " + password + " in " + string(quoted)); got != "Escape "+Placeholder+` in "`+Placeholder+`"` {
		t.Errorf("got %q", got)
	}
}

func TestPlaceholdersAreNoSecret(t *testing.T) {
	for _, value := range strings.Fields(`
		changeme CHANGE_ME change-me-in-production changeme123 ChangeMe! <password> <your-db-password> [password] [YOUR-PASSWORD] {password} {0}
		${DB_PASSWORD} ${DB_PASSWORD:?unset} $DB_PASSWORD $password {{db_password}} #{password} %DB_PASSWORD% %s %(password)s __PASSWORD__
		your_password YourPasswordHere yourpassword YOUR_DB_PASSWORD REPLACE_WITH_32_CHARS your_password_here! xxx XXXXXXXX ******** ... REDACTED
		password Password pass secret mysecretpassword my-secret-pw password123 test1234 example postgres root guest 123456 true null`) {
		for _, form := range slices.Concat(envForms, looserEnvForms, connectionForms) {
			if value != "{0}" || !strings.Contains(form, "{¤}") {
				wantNothing(t, strings.ReplaceAll(form, "¤", value))
			}
		}
	}
}

func TestNamingASecretIsNoSecret(t *testing.T) {
	for _, text := range []string{
		"DB_PASSWORD=\nDB_HOST=db7.internal", `DB_PASSWORD=""`, "DB_PASSWORD= # ask Ada", "DB_PASSWORD:\n  from: vault7",
		`os.Getenv("DB_PASSWORD")`, `DB_PASSWORD = os.environ["DB_PASSWORD"]`, `DB_PASSWORD=os.getenv('DB_PASSWORD')`,
		"DB_PASSWORD: process.env.DB_PASSWORD,", "DB_PASSWORD: z.string().min(8),", "  DB_PASSWORD: string;", "  DB_PASSWORD: SecretStr\n",
		"  DB_PASSWORD: Optional[str]\n", "  PASSWORD: Input.Type.Value\n", "DB_PASSWORD: ${{ secrets.DB_PASSWORD }}", "DB_PASSWORD: !Ref DatabaseLogin", "DB_PASSWORD=$(cat /run/secrets/db)",
		"DB_PASSWORD=`cat login`", `cmd.Env = append(env, "DB_PASSWORD="+login)`, `"-e DB_PASSWORD=" + login + " app"`, `grep -c "^DB_PASSWORD=" .env`,
		`sed 's/DB_PASSWORD=.*/DB_PASSWORD=/' .env`, `grep -E 'DB_PASSWORD=[a-z0-9]+' .env`,
		`if DB_PASSWORD == "other7x"`, `const DB_PASSWORD = "db.password"`, `ERR_BAD_PASSWORD = "28P01"`, "ATTR_PASSWORD = C.ATTR_80211_PASSWORD",
		"DB_PASSWORD: the one that Ada gave you", "Set DB_PASSWORD=<your own value> first.", "DB_PASSWORD=op://prod/db/login",
		"DB_PASSWORD_FILE=/run/secrets/db1", "DB_PASSWORD=/run/secrets/db1", "PASSWORD_MIN_LENGTH=12", "REQUIRE_PASSWORD=false", "TOKEN_URL=https://a.example/v2",
		"PWD=/home/Ada/src", "--- PASS: TestLogin2 (0.01s)", "CACHE_KEY=" + randomText(hex, 32), "PUBLIC_KEY=" + randomText(hex, 32), "NEXT_TOKEN=identifier",
		"connect(host=host, user=user, password=login)", "connect(host=host,user=user,password=login)", "uid=1; password = login;",
		"connect(\n  host=host,\n  password=login2,\n)",
		"\tpassword = hashed2\n", "self.password = form.login1\n", `"host=%s user=%s password=%s"`, `"Server=" + s + ";Password=" + login + ";"`,
		`f"postgres://{user}:{quote(login)}@{host}"`, `"postgres://" + user + ":" + login + "@db"`, "postgres://shop7:shop7@db/shop",
		"https://example.com:8443/@ada", "http://localhost:3000?mail=ada@example.com", "ssh://git@example.com:2222/a.git", "mailto:ada@example.com",
		"docker://registry:5000/app@sha256:abc", "docker://alpine:3.20.1@sha256:abc123", "http://[::1]:80/@ada", "scheme://user:password@host:port/path",
		"AWS_SECRET_ACCESS_KEY=wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY", "AWS_SECRET_ACCESS_KEY=" + strings.Repeat("x", 40),
		"AWS_SECRET_ACCESS_KEY=your-secret-access-key", "secretAccessKey: loadTheCredentialsFromTheInstanceProfile,",
	} {
		wantNothing(t, text)
	}
}

// A generated password can by chance look like code or a template, so a few are missed.
func TestGeneratedPasswordsAreFound(t *testing.T) {
	const each = 1000
	for alphabet, most := range map[string]int{hex: 0, alphanumeric: 1, alphanumeric + "/+": 5, alphanumeric + "!@#$%^&*()-_+": 15} {
		pool := randomText(alphabet, 16*each)
		for _, form := range []string{"DB_PASSWORD=¤\n", "  DB_PASSWORD: '¤'\n", "postgres://app:¤@db/shop", "Server=db;Password=¤;"} {
			var missed []string
			for password := range slices.Chunk([]byte(pool), 16) {
				if strings.Contains(Redact(strings.Replace(form, "¤", string(password), 1)), string(password[4:12])) {
					missed = append(missed, string(password))
				}
			}
			t.Logf("%q, %d symbols: %d of %d stay", form, len(alphabet), len(missed), each)
			if len(missed) > most {
				t.Errorf("%q: these stay: %q", form, missed)
			}
		}
	}
}

func FuzzPasted(f *testing.F) {
	for _, form := range slices.Concat(envForms, looserEnvForms, connectionForms) {
		f.Add(strings.ReplaceAll(form, "¤", "Tq4%40zR8"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range InText(text) {
			if percentDecoded(found.encoded) != found.value && found.encoded != "" {
				t.Errorf("%q is not an encoding of %q", found.encoded, found.value)
			}
			if !strings.Contains(Redact(text), Placeholder) && strings.Contains(text, found.value) {
				t.Errorf("%v stays in %q", found, text)
			}
		}
	})
}
