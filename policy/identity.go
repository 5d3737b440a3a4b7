package policy

import (
	"strings"
)

// Any provider may redirect to these hosts.
var (
	identityHosts = []domain{"accounts.google.com", "appleid.apple.com", "login.live.com", "login.microsoft.com", "login.microsoftonline.com"}
	// Microsoft's sign-in page is blank without these.
	identityResources = []domain{"msauth.net", "msftauth.net", "msftauthimages.net"}
	challengeHosts    = []domain{
		"arkoselabs.com", "awswaf.com", "challenges.cloudflare.com", "hcaptcha.com", "recaptcha.net",
		"www.google.com", "www.gstatic.com", // reCAPTCHA
	}
)

// googleCountries is a fixed list, as anyone may own google.X under a suffix that is not on it.
const googleCountries = `
ad ae al am as at az ba be bf bg bi bj bs bt by ca cat cd cf cg ch ci cl cm cn cv cz de dj dk dm dz ee es fi fm fr ga ge gg gl gm
gr gy hn hr ht hu ie im iq is it je jo kg ki kz la li lk lt lu lv md me mg mk ml mn mu mv mw ne nl no nr nu pl pn ps pt ro rs ru
rw sc se sh si sk sm sn so sr st td tg tl tm tn to tt vu ws co.ao co.bw co.ck co.cr co.id co.il co.in co.jp co.ke co.kr co.ls
co.ma co.mz co.nz co.th co.tz co.ug co.uk co.uz co.ve co.vi co.za co.zm co.zw com.af com.ag com.ar com.au com.bd com.bh com.bn
com.bo com.br com.bz com.co com.cu com.cy com.do com.ec com.eg com.et com.fj com.gh com.gi com.gt com.hk com.jm com.kh com.kw
com.lb com.ly com.mm com.mt com.mx com.my com.na com.ng com.ni com.np com.om com.pa com.pe com.pg com.ph com.pk com.pr com.py
com.qa com.sa com.sb com.sg com.sl com.sv com.tj com.tr com.tw com.ua com.uy com.vc com.vn`

// googleCountryHosts returns the hosts through which a sign-in to Google passes, to set its cookie for the user's country.
func googleCountryHosts() (hosts []domain) {
	for suffix := range strings.FieldsSeq(googleCountries) {
		hosts = append(hosts, domain("accounts.google."+suffix))
	}
	return hosts
}
