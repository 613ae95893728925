package main

import (
	"testing"

	"github.com/rootfix/rootfix/internal/testtools/drivertest"
)

func TestReportAndFix(t *testing.T) {
	checker := drivertest.Build(t, ".")
	app := drivertest.NewApp(t)
	app.WantFindings(app.Run(3, checker, "./..."), "rootwrite", "rootread", "rootslip", "rootguard")
	app.Run(0, checker, "-fix", "./...")
	app.WantFixed("os.OpenRoot")
	app.WantFindings(app.Run(3, checker, "./..."), "rootguard")
}
