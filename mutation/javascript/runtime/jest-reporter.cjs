// A Jest reporter that prints nothing: results go to the event log.
'use strict';

module.exports = class {
  onRunComplete() {}
};
