exports.addReporter=()=>{}
