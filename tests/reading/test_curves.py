import pytest

import samplewise as sw
from samplewise.reading.curves import CurveOptions, read_curves
from samplewise.reading.options import ReadOptions


@pytest.fixture
def curves_of(save):
    return lambda content, **given: read_curves(save(content), ReadOptions(), CurveOptions(**given)).by_model


@pytest.fixture
def curve_of(curves_of):
    def only(content, **given):
        (curve,) = curves_of(content, **given).values()
        return curve

    return only


@pytest.mark.parametrize(
    ("content", "given"),
    [
        ("size,risk,train_risk\n100,0.3,0.05\n2000,0.12,0.1\n", {}),
        ("My curve\nN;Test error;Training error\n2.000;0,12;0,1\n100;0,3;0,05\n", {}),
        ('numSamples,val_loss,train_loss\n100,30%,5%\n"2,000",12.0%,10%\n', {}),
        ("Training set size,Error (%),Train error (%)\n100,30,5\n2000,12,10\n", {}),
        ("size,risk,train_risk\n100,30,5\n2000,12,10\n", {"loss": "Zero_One"}),
        ("n,accuracy,train_accuracy\n100,70,95\n2000,88,90\n", {"accuracy": True}),
        ("size,risk,train_risk\n100,0.7,0.95\n2000,0.88,0.9\n", {"accuracy": True}),
        (
            "train_sizes,test_scores_mean,test_scores_std,train_scores_mean\n100,.7,.1,.95\n2000,.88,.1,.9\n",
            {"accuracy": True},
        ),
    ],
)
def test_usual_tables_give_the_same_curve(curve_of, content, given):
    curve = curve_of(content, **given)
    assert (curve.sizes.tolist(), curve.loss) == ([100, 2000], "zero-one")
    assert (curve.risk.tolist(), curve.train_risk.tolist()) == ([0.3, 0.12], [0.05, 0.1])


def test_an_assumed_loss_is_noted(curve_of):
    rates, large = curve_of("size,risk\n10,0.5\n20,0.4\n"), curve_of("size,risk\n10,50\n20,40\n")
    assert (rates.loss, large.loss, large.risk.tolist()) == ("zero-one", "unbounded", [50, 40])
    assert "--loss" in rates.notes[0]
    assert "--loss" in large.notes[0]
    for named in (curve_of("n,mse\n10,0.5\n"), curve_of("size,risk\n10,0.5\n", loss="squared")):
        assert (named.loss, named.notes) == ("squared", ())


def test_repeats_are_averaged(curve_of):
    curve = curve_of("run,size,risk\na,10,0.5\nb,10,0.25\na,20,0.25\nb,20,0.25\n")
    assert curve.risk.tolist() == [0.375, 0.25]


@pytest.mark.parametrize("content", ["model,size,error\nknn,10,.3\nsvm,10,.2\n", "size,error_1,error_2\n10,.3,.2\n"])
def test_models_of_one_point_are_not_averaged_either(curves_of, content):
    assert [curve.risk[0] for curve in curves_of(content).values()] == [0.3, 0.2]


def test_a_saved_curve(tmp_path, curve_of):
    sw.Curve.from_points([10, 20], [3, 2], loss="squared").save(path := tmp_path / "curve")
    assert curve_of(path.read_text()).risk.tolist() == [3, 2]
    with pytest.raises(ValueError, match="Leave out --accuracy"):
        curve_of(path.read_text(), accuracy=True)


@pytest.mark.parametrize(
    ("content", "given", "message"),
    [
        ("size,score\n10,0.9\n", {}, "Give --accuracy"),
        ("ntrain,val_mean\n10,0.8\n20,0.9\n", {}, "'val_mean' measures. Give --accuracy.*--loss.*--risk-column"),
        ("size,quality\n10,0.6\n20,0.7\n", {"risk_column": ["quality"]}, "rises with the size. Give --accuracy"),
        ("size,acc,f1\n10,0.8,0.7\n", {}, "'acc' and 'f1' could each be the risk.*--risk-column"),
        ("n_samples,rows,error\n10,20,0.8\n20,30,0.7\n", {}, "could each be the size.*--size-column"),
        ("train_size_pct,error\n10,0.2\n100,0.1\n", {}, "--total-rows"),
        ("size,error\n0.5,0.2\n1,0.1\n", {}, "--total-rows"),
        ("size,error\n50%,0.2\n100%,0.1\n", {}, "--total-rows"),
        ("size,error\n50,0.2\n200,0.1\n", {"total_rows": 900}, "line 3.*no share"),
        ("size,acc\n10,0.8\n", {"loss": "squared"}, "holds scores"),
        ("50,0.3\n100,0.25\n200,0.2\n400,0.19\n", {}, "no header"),
        ("kind,size,error\nx,1,.3\ny,1,.2\nx,2,.2\ny,3,.1\n", {}, "several curves: 'kind'.*--model-column"),
        ("size,error\n10,0.1\n", {"accuracy": True}, "Leave out --accuracy"),
        ("size,accuracy (%)\n10,0.9\n", {"accuracy": True}, "write % after each"),
        ("size,acc\n10,0.8\n20,0.9\n30,9.1\n", {"accuracy": True}, "line 4.*at most 1"),
        ("size,val_loss,test_loss\n10,1,2\n", {}, "could each be the risk"),
        ("epoch,risk\n10,0.1\n", {}, "no column 'size'.*--size-column.*--risk-column"),
        ("size,risk\n10,0.2\n-20,0.1\n", {}, "line 3: column 'size' has '-20'"),
        ("size,risk\n1h,0.2\n2h,0.1\n", {}, "line 2: column 'size' has '1h'"),
        ("n_epochs,risk\n10,0.2\n200,0.1\n", {}, "no column 'size'"),
        ("size,dice_net_rmse,plain_rmse\n10,5,4\n", {}, "could each be the risk"),
        ("depth,risk\n2,0.2\n8,0.1\n", {}, "no column 'size'"),
        ("n_docs,n_words,risk\n10,90,0.2\n200,1700,0.1\n", {}, "could each be the size"),
        ("size,risk\n10,0.2\n20,nan\n", {}, "line 3.*finite"),
        ("size,risk\n10,-0.2\n", {}, "line 2.*negative"),
        ("size,risk\n10,0.2\n", {"loss": "squard"}, "Did you mean 'squared'"),
        ('{"format": 1, "sizes": [1]}', {}, "not hold one whole curve"),
    ],
)
def test_mistakes(curve_of, content, given, message):
    with pytest.raises(ValueError, match=message):
        curve_of(content, **given)


@pytest.mark.parametrize(
    "sizes",
    [
        ("500", "2.5k", "1M"),
        ("0.5K", "2.5K", "1000K"),
        ("500", "2,500", "1,000,000"),
        ("500", "2.500", "1.000.000"),
        ("500 rows", "2.5k rows", "1m rows"),
        ("n=500", "n = 2 500", "n=1e6"),
        ("500.000", "2500.000", "1000000.000"),
    ],
)
def test_sizes_however_they_are_spelled(curve_of, sizes):
    content = "size;error\n0;0.9\n" * ("." not in sizes[0]) or "size;error\n"
    content += "".join(f"{size};0.{3 - i} ± 0.01\n" for i, size in enumerate(sizes))
    curve = curve_of(content)
    assert (curve.sizes.tolist(), curve.risk.tolist()) == ([500, 2500, 10**6], [0.3, 0.2, 0.1])
