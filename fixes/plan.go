package fixes

import (
	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/model"
	"github.com/rootfix/rootfix/internal/rewrite"
)

// Plan returns the fixes of each site.
func Plan(pass *analysis.Pass, sites []*model.Site, opts rewrite.Options) (map[*model.Site]rewrite.Outcome, []model.Failure) {
	return nil, nil
}
