from tests.ops.table import case, failing, normal, strings

CASES = [
    *(case(op, input=normal(2, 3)) for op in ("Identity", "Snapshot", "StopGradient")),
    case("PreventGradient", input=normal(2), message="no"),
    case("Identity", input=strings([b"a\0", b""])),
    case("IdentityN", input=[normal(2), strings(b"x")]),
    case("PlaceholderWithDefault", input=normal(2, 3), shape=[None, 3]),
    case("EnsureShape", input=normal(2, 3), shape=[None, 3]),
    *(case(op, input=normal(2)) for op in ("GuaranteeConst", "XlaSharding")),
    *(case("DeviceIndex", device_names=names) for names in (["GPU", "CPU"], ["GPU", "TPU"])),
    case("NoOp"),
    failing("EnsureShape", input=normal(2, 3), shape=[None, 4]),
    failing("Placeholder", dtype="float32"),
]
