package read

import (
	"net/http"
	"os"
)

var Site = os.Getenv("SITE")

func ServesGlobal() http.Handler { return http.FileServer(http.Dir(Site)) } // want read Site request

func ServesConstant() http.Handler { return http.FileServer(http.Dir("/srv/www")) }
