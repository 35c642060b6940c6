//go:build !nos3

package main

import _ "gocloud.dev/blob/s3blob" // for s3:// stores; the tag nos3 saves building the AWS SDK
