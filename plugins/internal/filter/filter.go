// Package filter holds the commonly used filters on paths, encodings and URLs.
// It is part of the core module, so it uses no package that links fmt.
package filter

import (
	"github.com/drover-run/drover/sdk"
)

// Plugins are this package's filters.
var Plugins = []sdk.Plugin{
	sdk.Filter[basename]("ansible.builtin.basename"),
	sdk.Filter[dirname]("ansible.builtin.dirname"),
	sdk.Filter[splitext]("ansible.builtin.splitext"),
	sdk.Filter[pathJoin]("ansible.builtin.path_join"),
	sdk.Filter[normpath]("ansible.builtin.normpath"),
	sdk.Filter[b64encode]("ansible.builtin.b64encode"),
	sdk.Filter[b64decode]("ansible.builtin.b64decode"),
	sdk.Filter[hash]("ansible.builtin.hash"),
	sdk.Filter[sha1]("ansible.builtin.sha1", "ansible.builtin.checksum"),
	sdk.Filter[md5]("ansible.builtin.md5"),
	sdk.Filter[toUUID]("ansible.builtin.to_uuid"),
	sdk.Filter[quote]("ansible.builtin.quote"),
	sdk.Filter[comment]("ansible.builtin.comment"),
	sdk.Filter[urlsplit]("ansible.builtin.urlsplit"),
	sdk.Filter[urlencode]("ansible.builtin.urlencode"),
	sdk.Filter[urldecode]("ansible.builtin.urldecode"),
}
